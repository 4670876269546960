for (const figure of document.querySelectorAll(".replay")) {
  const scenes = JSON.parse(figure.dataset.scenes);
  const [slider, previous, play, next, picture, caption, predictions] = [
    "input", ".previous", ".play", ".next", ".picture", "figcaption", ".predictions",
  ].map((selector) => figure.querySelector(selector));
  let timer = null;

  const show = () => {
    const scene = scenes[slider.value];
    const isCutOff = slider.value === slider.max && !scene.verdict;
    const ending = isCutOff ? "The match goes on, but this page ends here." : scene.verdict;
    caption.replaceChildren(scene.caption, ending && element("strong", {}, ` ${ending}`));
    showPicture(picture, scene);
    showPredictions(predictions, scene.predictions);
  };
  const pause = () => {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  };
  const move = (steps) => {
    slider.valueAsNumber += steps;
    show();
    if (slider.value === slider.max) pause();
  };
  play.onclick = () => {
    if (timer) return pause();
    if (slider.value === slider.max) move(-scenes.length);
    play.textContent = "Pause";
    timer = setInterval(move, scenes.length > 60 ? 80 : 500, 1);
  };
  for (const [button, steps] of [[previous, -1], [next, 1]]) {
    button.onclick = () => {
      pause();
      move(steps);
    };
  }
  slider.oninput = show;
  // After Back, a browser restores the slider without an input event, as late as just after pageshow.
  addEventListener("pageshow", () => setTimeout(show));
  show();
}
