// A second click, while the first is on its way, would find its record deleted or its user name taken.
const PAUSE = 3000;
let sentAt = -PAUSE;

document.querySelector("main").addEventListener("submit", (event) => {
  if (event.timeStamp - sentAt < PAUSE) event.preventDefault();
  else sentAt = event.timeStamp;
});
