import errno
import os

import pytest

from dims.io.output import printable, spreadsheet_safe, write_atomically


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "out.txt").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space.*out\.txt"):
        write_atomically(path, "new")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_links_and_permissions_survive(tmp_path):
    (path := tmp_path / "out.txt").touch(0o600)
    (link := tmp_path / "link").symlink_to(path)
    write_atomically(link, "é")
    assert (link.is_symlink(), path.read_bytes()) == (True, "é".encode())
    assert path.stat().st_mode & 0o777 == 0o600


def test_text_stays_text():
    assert [spreadsheet_safe(cell)[0] for cell in ("=A1", " @x", "-1+A1", "-1/3")] == [*"'''-"]
    assert printable("a\nb\x9b\u202eé") == r"a\nb\x9b\u202eé"
