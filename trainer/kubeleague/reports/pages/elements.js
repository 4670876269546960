// Builds the parts that replays and the page for playing share. Strings only ever become text.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function showPicture(container, { text, image }) {
  if (image) {
    // A new element would have no height until it has loaded, and the page would jump.
    const shown = container.querySelector("img") ?? element("img", { alt: "The game" });
    container.replaceChildren(Object.assign(shown, { src: image }));
  } else {
    container.replaceChildren(text ? element("pre", { tabIndex: 0 }, text) : "");
  }
}

function showPredictions(container, byMover) {
  const parts = Object.entries(byMover).flatMap(([mover, { value, options, spreads }]) => [
    element("p", {}, value === null ? mover : `${mover} expected a return of ${value}`),
    element(
      "ul",
      {},
      ...options.map(({ name, probability, isChosen }) =>
        element(
          "li",
          { className: isChosen ? "chosen" : "" },
          element("span", {}, isChosen ? `${name} (played)` : name),
          element("meter", { value: probability, ariaHidden: "true" }),
          element("span", {}, `${(100 * probability).toFixed(1)}%`),
        ),
      ),
      ...Object.entries(spreads).map(([name, [mean, std]]) =>
        element("li", { className: "spread" }, `${name}: mean ${mean}, standard deviation ${std}`),
      ),
    ),
  ]);
  container.replaceChildren(...parts);
}
