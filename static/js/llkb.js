// Draws a lesson's confidence over time. The page holds the same figures as a table.

const { points, threshold } = JSON.parse(document.getElementById("confidence-points").textContent);
const canvas = document.getElementById("confidence-chart");
const day = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: canvas.dataset.zone });

function drawConfidence() {
  // A canvas cannot read `light-dark()`, so llkb.css lends it the colours as properties.
  const { accentColor, borderTopColor, color, fontFamily } = getComputedStyle(canvas);
  const bar = [points[0], points.at(-1)].map(({ x }) => ({ x, y: threshold }));
  Object.assign(Chart.defaults, { color, borderColor: borderTopColor });
  Chart.defaults.font.family = fontFamily;
  Chart.getChart(canvas)?.destroy();
  new Chart(canvas, {
    type: "line",
    data: {
      datasets: [
        { label: "Confidence", data: points, borderColor: accentColor, backgroundColor: accentColor, borderWidth: 2, clip: 6 },
        { label: "Needed to export", data: bar, borderColor: color, backgroundColor: "transparent", borderWidth: 1, borderDash: [5, 3], pointRadius: 0 },
      ],
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "nearest", intersect: false },
      plugins: {
        legend: { align: "end", labels: { boxWidth: 18, boxHeight: 0 } },
        tooltip: { callbacks: { title: ([point]) => point.raw.when ?? "" } },
      },
      scales: {
        x: { type: "linear", bounds: "data", grid: { display: false }, ticks: { count: 4, maxRotation: 0, callback: (time) => day.format(time) } },
        y: { min: 0, max: 1, border: { display: false }, ticks: { maxTicksLimit: 6 } },
      },
    },
  });
}

drawConfidence();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawConfidence);
