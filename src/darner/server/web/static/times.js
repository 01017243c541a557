// Writes each time in the reader's own zone, or as how long ago it was.

const UNITS = [[31536000, "y"], [2592000, "mo"], [86400, "d"], [3600, "h"], [60, "m"]];

function writeTimes() {
  for (const element of document.querySelectorAll("time[data-form]")) {
    const time = new Date(element.dateTime);
    const date = time.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const forms = { date, ago: distance(time), clock: time.toLocaleTimeString() };
    element.title = date;
    element.textContent = forms[element.dataset.form];
  }
}

function distance(time) {
  const seconds = (Date.now() - time) / 1000;
  const [size, name] = UNITS.find(([size]) => Math.abs(seconds) >= size) ?? [];
  if (!size) return "just now";
  const amount = Math.floor(Math.abs(seconds) / size) + name;
  return seconds > 0 ? `${amount} ago` : `in ${amount}`;
}

writeTimes();
setInterval(writeTimes, 30000);
