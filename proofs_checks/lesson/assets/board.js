// What the activities share. Names reach the page only as text nodes, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const named = (points) => `{${points.map((point) => data.points[point]).join(", ")}}`;

// The first sentence is the verdict. The tone is "yes", "no" or "".
function say(section, tone, ...sentences) {
  const answer = section.querySelector(".answer");
  answer.className = `answer ${tone}`;
  answer.replaceChildren(...sentences.filter(Boolean).map((text) => html("p", {}, text)));
}

// The class as a table. With `onChoice`, its column names are toggle buttons.
class Board {
  constructor(section, onChoice) {
    this.frame = section.querySelector(".board");
    this.onChoice = onChoice;
    this.chosen = [];
    this.heads = data.points.map((name) =>
      html("th", { scope: "col" }, html(onChoice ? "button" : "span", {}, name)));
    this.rows = data.codes.map((codes, row) => html("tr", {},
      html("th", { scope: "row" }, html("div", {}, data.hypotheses[row])),
      ...codes.map((code) =>
        html("td", { style: `--fill:${data.fills[code]}` }, data.labels[code]))));
    this.body = html("tbody", {}, ...this.rows);
    const head = html("thead", {}, html("tr", {}, html("th", {}), ...this.heads));
    this.frame.append(html("table", {}, head, this.body));
    if (onChoice) this.listen(section);
  }

  listen(section) {
    const buttons = this.heads.map((head) => head.firstChild);
    buttons.forEach((button, point) => {
      button.tabIndex = point ? -1 : 0;
      button.setAttribute("aria-pressed", false);
      button.onfocus = () => buttons.forEach((other) => (other.tabIndex = other === button ? 0 : -1));
      button.onclick = () => {
        const others = this.chosen.filter((other) => other !== point);
        this.choose(others.length < this.chosen.length ? others : [...others, point]);
      };
      button.onkeydown = (event) => {
        const moves = { ArrowLeft: point - 1, ArrowRight: point + 1, Home: 0, End: buttons.length - 1 };
        if (!(event.key in moves) || event.altKey) return;
        event.preventDefault();
        buttons[moves[event.key]]?.focus();
      };
    });
    section.querySelector(".clear").onclick = () => this.choose([]);
  }

  choose(points) {
    this.chosen = [...points].sort((a, b) => a - b);
    this.heads.forEach((head, point) => {
      const chosen = points.includes(point);
      if (chosen === head.classList.contains("chosen")) return;
      head.classList.toggle("chosen", chosen);
      if (this.onChoice) head.firstChild.setAttribute("aria-pressed", chosen);
      for (const row of this.rows) row.cells[point + 1].classList.toggle("chosen", chosen);
    });
    this.body.classList.toggle("focused", Boolean(this.onChoice && points.length));
    this.onChoice?.();
  }

  mark(rows) {
    this.rows.forEach((row, index) => row.classList.toggle("marked", rows.includes(index)));
  }

  // Rows that are ruled out sink below the others, so that the version space stays in view.
  keep(rows) {
    const out = this.rows.filter((row, index) => row.classList.toggle("out", !rows.includes(index)));
    this.body.append(...rows.map((index) => this.rows[index]), ...out);
    this.frame.scrollTop = 0;
  }

  scrollToRow(index) {
    const { offsetTop, offsetHeight } = this.rows[index];
    const top = offsetTop - this.body.offsetTop;
    const bottom = offsetTop + offsetHeight - this.frame.clientHeight;
    if (this.frame.scrollTop > top || this.frame.scrollTop < bottom) this.frame.scrollTop = top;
  }

  scrollToPoint(point) {
    const head = this.heads[point];
    this.frame.scrollLeft = head.offsetLeft + head.offsetWidth - 0.8 * this.frame.clientWidth;
  }
}
