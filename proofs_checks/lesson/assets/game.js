{
  const section = document.getElementById("game");
  const [choices, history, hint, restart] =
    [".choices", ".history", ".reveal", ".clear"].map((name) => section.querySelector(name));
  const board = new Board(section);
  const start = data.game[0];
  let position;

  function show(news) {
    const { rows, point, dimension } = position;
    const mistakes = history.children.length;
    board.keep(rows);
    board.choose(dimension ? [point] : []);
    hint.disabled = !dimension;
    choices.replaceChildren(...(position.choices ?? []).map((label) => {
      const button = html("button", {}, `Predict ${data.labels[label]}`);
      button.onclick = () => predict(label);
      return button;
    }));
    if (dimension) {
      board.scrollToPoint(point);
      say(section, "", `Round ${mistakes + 1}: what is the label at ${data.points[point]}?`,
        `The version space has ${counted(rows.length, "row")}.`, news);
    } else {
      const optimal = mistakes === start.dimension;
      say(section, optimal ? "yes" : "no", `The game ends after ${counted(mistakes, "mistake")}`,
        `Only row ${data.hypotheses[rows[0]]} is left.`,
        optimal ? "No learner does better against this adversary."
          : `The best play makes ${start.dimension}. Try again.`);
    }
  }

  function predict(label) {
    const reply = position.replies.find((other) => other.label !== label);
    const next = data.game[reply.next];
    const left = next.dimension === position.dimension
      ? `The dimension is still ${next.dimension}, so another prediction was better.`
      : `The dimension falls to ${next.dimension}.`;
    history.append(html("li", {},
      `At point ${data.points[position.point]} you said ${data.labels[label]}, and the answer is `
      + `${data.labels[reply.label]}. ${left}`));
    position = next;
    show();
    (choices.firstChild ?? restart).focus({ preventScroll: true });
  }

  hint.onclick = () => {
    const [first, second] = position.replies.map(({ label, next }) =>
      ({ label: data.labels[label], dimension: data.game[next].dimension }));
    show(`The answer ${first.label} leaves dimension ${first.dimension}, and the answer `
      + `${second.label} leaves ${second.dimension}. ` + (first.dimension > second.dimension
      ? `Predict ${first.label}: then a mistake lowers the dimension.`
      : "Any prediction is as good as another."));
  };
  restart.onclick = () => {
    position = start;
    history.replaceChildren();
    show();
  };
  restart.onclick();
}
