// A chart or some HTML that follows the sliders. st.plotly_chart redraws from nothing, and loses the zoom.
function loadPlotly() {
  window.plotlyLoaded ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { onerror: reject });
    script.onload = () => resolve(window.Plotly);
    script.src = "vendor/plotly.min.js";
    document.head.append(script);
  });
  return window.plotlyLoaded;
}

function draw(element, { html, figure, config }) {
  if (html !== undefined) return (element.innerHTML = html);
  element.style.height = `${figure.layout.height}px`;
  const { color, fontFamily } = getComputedStyle(element);
  figure.layout.font = { color, family: fontFamily, size: 12 };
  loadPlotly().then((Plotly) => Plotly.react(element, figure.data, figure.layout, config));
}

export default function ({ data, parentElement }) {
  const element = parentElement.querySelector(".live");
  // Both the page and the alloy editor call this; whichever knows the later alloy wins.
  element.follow = ({ version, views }) => {
    const view = views[data.key];
    if (!view || version < element.version) return;
    if (view !== element.view) draw(element, JSON.parse(view));
    Object.assign(element, { version, view });
  };
  element.follow(data);
}
