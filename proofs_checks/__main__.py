from proofs_checks.cli import main

raise SystemExit(main())
