// Draws the dashboard's charts. The page holds the same figures as tables.

const rows = JSON.parse(document.getElementById("chart-rows")?.textContent ?? "[]");

// A canvas cannot read `light-dark()`, so an element resolves it.
function colour(name) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

function series(label, key, name, options) {
  const data = rows.map((row) => row[key]);
  return { label, data, backgroundColor: colour(name), borderColor: colour(name), ...options };
}

function openBucket(canvas, row) {
  const url = new URL(canvas.dataset.url, location);
  url.searchParams.set("since", row.since);
  url.searchParams.set("until", row.until);
  location.assign(url);
}

function draw(id, type, datasets) {
  const canvas = document.getElementById(id);
  if (!canvas) return;
  Chart.getChart(canvas)?.destroy();
  const stacked = type === "bar";
  new Chart(canvas, {
    type,
    data: { labels: rows.map((row) => row.tick), datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      // A tap is the only way to see a tooltip, so only a mouse leaves the page.
      onClick: (event, [point]) => {
        if (point && event.native.pointerType === "mouse") openBucket(canvas, rows[point.index]);
      },
      onHover: (_, points) => (canvas.style.cursor = points.length ? "pointer" : ""),
      plugins: {
        legend: { align: "end", labels: { usePointStyle: true, boxWidth: 8, boxHeight: 8 } },
        tooltip: { callbacks: { title: ([point]) => rows[point.dataIndex].span } },
      },
      scales: {
        x: { stacked, grid: { display: false }, ticks: { maxRotation: 0, maxTicksLimit: 6 } },
        y: {
          stacked,
          border: { display: false },
          grid: { color: colour("line") },
          ticks: { maxTicksLimit: 6, precision: stacked ? 0 : undefined },
        },
      },
    },
  });
}

function drawAll() {
  Chart.defaults.color = colour("muted");
  Chart.defaults.borderColor = colour("line");
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  const bar = { maxBarThickness: 36, categoryPercentage: 0.85, pointStyle: "rect" };
  const line = { borderWidth: 2, pointRadius: rows.length > 1 ? 0 : 4, pointHoverRadius: 4 };
  draw("errors-chart", "bar", [
    series("Repeated", "repeats", "repeat", bar),
    series("First", "firsts", "first", bar),
  ]);
  draw("scores-chart", "line", [
    series("P, professionalism", "p", "accent", line),
    series("Q, quality (dashed)", "q", "quality", { ...line, borderDash: [5, 3] }),
  ]);
}

drawAll();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
