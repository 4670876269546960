(async () => {
  // Where a finger may drag, dragging must scroll the page. With only a mouse, it zooms the chart.
  const scrolls = navigator.maxTouchPoints > 0 || matchMedia("(max-width: 700px)").matches;
  for (const chart of document.querySelectorAll(".chart")) {
    const { data, layout } = JSON.parse(chart.dataset.figure);
    if (scrolls) {
      layout.dragmode = false;
      for (const axis of ["xaxis", "yaxis"]) layout[axis] = { ...layout[axis], fixedrange: true };
    }
    await Plotly.newPlot(chart, data, layout, { responsive: true, displayModeBar: false });
    await new Promise((resume) => setTimeout(resume)); // The reader can scroll between two charts.
  }
})();
