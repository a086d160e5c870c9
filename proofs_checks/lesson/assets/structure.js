{
  const section = document.getElementById("structure");
  const { lower, best } = data.structure;
  const agreements = data.structure.agreements.map(([mask, first, second, count]) =>
    ({ mask: BigInt(`0x${mask}`), rows: [first, second], count }));
  const board = new Board(section, show);

  function rating(size) {
    if (size === lower) return "No smaller one exists.";
    if (size > best.length) return "There is a smaller one. Can you find it?";
    return `The search found none smaller in its time, and proved that each has at least ${lower} columns.`;
  }

  function show() {
    const { chosen } = board;
    const wanted = chosen.reduce((mask, point) => mask | (1n << BigInt(point)), 0n);
    const collisions = agreements.filter(({ mask }) => (mask & wanted) === wanted);
    const rows = chosen.length && collisions.length ? collisions[0].rows : [];
    board.mark(rows);
    if (rows.length) board.scrollToRow(rows[0]);
    if (!chosen.length) {
      say(section, "", "Choose columns", "Press the names at the top of the table.");
    } else if (collisions.length) {
      const pairs = collisions.reduce((sum, { count }) => sum + count, 0);
      say(section, "no", `${named(chosen)} is not a d-structure`,
        `Rows ${rows.map((row) => data.hypotheses[row]).join(" and ")} agree on every chosen column.`,
        `${counted(pairs, "pair")} of rows left to tell apart.`);
    } else {
      say(section, "yes", `${named(chosen)} is a ${chosen.length}-structure`,
        `All ${data.hypotheses.length} rows differ on these columns.`, rating(chosen.length));
    }
  }

  const reveal = section.querySelector(".reveal");
  if (lower === best.length) reveal.textContent = "Show a smallest one";
  reveal.onclick = () => board.choose(best);
  show();
}
