for (const figure of document.querySelectorAll(".replay")) {
  const scenes = JSON.parse(figure.dataset.scenes);
  const [slider, button, text, image, caption] =
    ["input", "button", "pre", "img", "figcaption"].map((tag) => figure.querySelector(tag));
  let timer = null;

  const show = () => {
    const scene = scenes[slider.value];
    caption.textContent = scene.caption;
    text.hidden = !scene.text;
    text.textContent = scene.text;
    image.hidden = !scene.image;
    if (scene.image) image.src = scene.image;
  };
  const pause = () => {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  };
  const advance = () => {
    slider.stepUp();
    show();
    if (slider.value === slider.max) pause();
  };
  button.onclick = () => {
    if (timer) return pause();
    if (slider.value === slider.max) slider.value = 0;
    button.textContent = "Pause";
    timer = setInterval(advance, scenes.length > 60 ? 80 : 500);
  };
  slider.oninput = show;
  show();
}
