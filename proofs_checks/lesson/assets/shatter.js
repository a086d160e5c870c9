{
  const section = document.getElementById("shatter");
  const { sets, scales, heights } = data.shatter;
  const slider = document.getElementById("alpha");
  const details = section.querySelector(".details");
  const board = new Board(section, show);
  const stop = () => (slider ? slider.valueAsNumber : 0);

  // The chosen set's own answer, or else that of a smallest part of it which fails.
  function lookUp(chosen) {
    const parts = sets.filter((set) => set.points.every((point) => chosen.includes(point)));
    return parts.find((set) => set.points.length === chosen.length)
      ?? parts.find((set) => set.reach <= stop());
  }

  function patternsOf(set) {
    const sides = data.binary ? data.labels : ["−", "+"];
    return set.rows.map((row, pattern) => ({
      sides: set.points.map((_, i) => sides[(pattern >> (set.points.length - 1 - i)) & 1]),
      row: set.reaches && set.reaches[pattern] <= stop() ? -1 : row,
    }));
  }

  function show() {
    const { chosen } = board;
    const scale = scales[stop()];
    if (slider) showScale(scale);
    if (!chosen.length) {
      say(section, "", "Choose points", "Press the names at the top of the table.");
      board.mark([]);
      details.replaceChildren();
      return;
    }
    const set = lookUp(chosen);
    const patterns = patternsOf(set);
    const missing = patterns.find(({ row }) => row < 0);
    const where = slider ? ` at scale ${scale.text}` : "";
    const part = set.points.length < chosen.length
      && `Its part ${named(set.points)} fails already, whatever happens at the other points.`;
    if (!missing) {
      say(section, "yes", `${named(chosen)} is shattered${where}`,
        `All ${patterns.length} patterns appear.`,
        chosen.length === scale.largest.length
          ? `No larger set is, so the ${slider ? "fat-shattering" : "VC"} dimension${where} is ${chosen.length}.`
          : "There is a larger shattered set. Can you find one?");
    } else if (slider) {
      say(section, "no", `${named(chosen)} is not shattered${where}`, part,
        `No levels work. With those shown, no row gives the pattern ${missing.sides.join(" ")}.`,
        set.reach > 0 && `At scale ${scales[set.reach - 1].text}, ${named(set.points)} is still shattered.`);
    } else {
      const labels = set.points.map((point, i) => `${missing.sides[i]} at ${data.points[point]}`);
      say(section, "no", `${named(chosen)} is not shattered`, part,
        `No row has ${new Intl.ListFormat("en-GB").format(labels)}.`);
    }
    const rows = patterns.map(({ row }) => row).filter((row) => row >= 0);
    board.mark(rows);
    details.replaceChildren(
      slider ? margins(set, rows, scale.width) : "",
      html("p", {}, `Patterns on ${named(set.points)}, each with a row that gives it:`),
      html("ul", { class: "patterns" }, ...patterns.map(({ sides, row }) =>
        html("li", { class: row < 0 ? "missing" : "" },
          html("b", {}, sides.join(" ")), row < 0 ? "missing" : `row ${data.hypotheses[row]}`))));
  }

  function margins(set, rows, width) {
    const step = 320 / set.points.length;
    const x = (i) => step * (i + 0.5);
    const y = (height) => 140 - 130 * Math.min(Math.max(height, -0.06), 1.06);
    const yOf = (row, point) => y(heights[data.codes[row][point]]);
    const half = Math.min(step / 3, 36);
    const fitted = (text) => (text.length > step / 7 ? `${text.slice(0, step / 7 - 1)}…` : text);
    const columns = set.points.flatMap((point, i) => {
      const { height, text } = set.levels[i];
      const [top, bottom] = [y(height + width / 2), y(height - width / 2)];
      const values = new Set(data.codes.map((_, row) => yOf(row, point)));
      return [
        svg("rect", { class: "band", x: x(i) - half, width: 2 * half, y: top, height: bottom - top }),
        svg("path", { class: "level", d: `M${x(i) - half} ${y(height)}h${2 * half}` }),
        ...[...values].map((cy) => svg("circle", { class: "value", cx: x(i), cy, r: 3 })),
        svg("text", { x: x(i), y: 163, "text-anchor": "middle", "font-weight": 700 }, fitted(data.points[point])),
        svg("text", { x: x(i), y: 178, "text-anchor": "middle" }, `${step > 80 ? "level " : ""}${text}`),
      ];
    });
    const lines = rows.map((row) => svg("polyline", {
      class: "hypothesis", points: set.points.map((point, i) => `${x(i)},${yOf(row, point)}`).join(" "),
    }));
    const label = "The level and margin at each point, and a row for each pattern";
    return svg("svg", { viewBox: "0 0 320 184", role: "img", "aria-label": label }, ...columns, ...lines);
  }

  function showScale(scale) {
    document.getElementById("alpha-text").textContent = scale.text;
    slider.setAttribute("aria-valuetext", scale.text);
    document.getElementById("dimensions").textContent =
      `At this scale fat = ${scale.largest.length} and sfat = ${scale.sfat}.`;
    const top = scales[0].sfat;
    const x = (width) => 20 + (285 * width) / scales.at(-1).width;
    const y = (value) => 108 - (92 * value) / top;
    const stairs = (valueAt) =>
      `M${x(0)} ${y(valueAt(scales[0]))}` + scales.map((s) => `V${y(valueAt(s))}H${x(s.width)}`).join("");
    document.getElementById("staircase").replaceChildren(
      svg("path", { class: "axis", d: `M${x(0)} 8V${y(0)}H310` }),
      ...[0, top].map((value) => svg("text", { x: 14, y: y(value) + 4, "text-anchor": "end" }, value)),
      svg("path", { class: "fat", d: stairs((s) => s.largest.length) }),
      svg("path", { class: "sfat", d: stairs((s) => s.sfat) }),
      svg("path", { class: "cursor", d: `M${x(scale.width)} 12V${y(0) + 5}` }),
      ...[scale.largest.length, scale.sfat].map((value) =>
        svg("circle", { class: "now", cx: x(scale.width), cy: y(value), r: 4 })),
      svg("text", { x: x(scale.width), y: 125, "text-anchor": "middle" }, "α"),
      ...["fat", "sfat"].flatMap((name, i) => [
        svg("path", { class: name, d: `M${205 + 55 * i} 5h22` }),
        svg("text", { x: 231 + 55 * i, y: 9 }, name),
      ]));
  }

  section.querySelector(".reveal").onclick = () => {
    board.choose(scales[stop()].largest);
    if (!board.chosen.length) say(section, "no", "No point is shattered at this scale");
  };
  if (slider) slider.oninput = show;
  show();
}
