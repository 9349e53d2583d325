// Events by class and period. They are counted and not marked one by one, so that none can hide another.

const DAY = 86_400_000;
const LEAST_PERIOD_PIXELS = 24;
const DATE_PIXELS = 80;
const dayAt = (time) => new Date(time).toISOString().slice(0, 10);
const monday = (day) => dayAt(Date.parse(day) - (new Date(day).getUTCDay() + 6) % 7 * DAY);
// Each names the period that holds a day. The finest that fits is used.
const PERIODS = [
  ["day", (day) => day],
  ["week", monday],
  ["month", (day) => day.slice(0, 7)],
  ["quarter", (day) => `${day.slice(0, 4)} Q${Math.ceil(day.slice(5, 7) / 3)}`],
  ["year", (day) => day.slice(0, 4)],
];

function listEvents(title, events) {
  const heading = ({ node }) =>
    ["Node ", Object.assign(element("a", "", node), { href: addressOf(node) }), `, rack ${socketsOf.get(node)[0].rack}`];
  const listed = document.getElementById("listed");
  listed.replaceChildren(element("h3", "", title), element("div", "window", eventTable(events, heading)));
  listed.scrollIntoView({ block: "nearest" });
}

function countButton(title, events) {
  const button = Object.assign(element("button", "", counted(events.length)), { title });
  button.addEventListener("click", () => listEvents(title, events));
  return button;
}

function drawTimeline() {
  const timeline = document.getElementById("timeline");
  if (!timeline) return;
  const axis = element("div", "periods dates"), caption = element("div", "note");
  timeline.replaceChildren(element("div", "lane", caption, axis));

  const first = Date.parse(data.period[0].first_day), last = Date.parse(data.period[0].last_day);
  const days = Array.from({ length: (last - first) / DAY + 1 }, (_, index) => dayAt(first + index * DAY));
  const choices = PERIODS.map(([unit, periodOf]) => ({ unit, periodOf, periods: [...new Set(days.map(periodOf))] }));
  const { unit, periodOf, periods } = choices.find(({ periods }) => periods.length * LEAST_PERIOD_PIXELS <= axis.clientWidth) ?? choices.at(-1);
  const datePeriods = DATE_PIXELS * periods.length / axis.clientWidth;
  const isDated = (index) => index % Math.ceil(datePeriods) === 0 && index + datePeriods <= periods.length;
  caption.append(`Events per ${unit}`);
  axis.append(...periods.map((period, index) => element("span", "", isDated(index) ? period : "")));

  const ofKind = grouped(data.events, (event) => event.kind);
  for (const { kind, title, meaning } of data.kinds) {
    const inPeriod = grouped(ofKind.get(kind), (event) => periodOf(event.day));
    const cells = periods.map((period) => {
      const events = inPeriod.get(period);
      if (!events) return element("span", "");
      return Object.assign(countButton(`${title}, ${unit} ${period}`, events), { className: `digits-${String(events.length).length}` });
    });
    const label = element("div", "kind", element("b", "", title), " ", countButton(title, ofKind.get(kind)), element("div", "note", meaning));
    timeline.append(element("div", "lane", label, element("div", "periods", ...cells)));
  }
}
