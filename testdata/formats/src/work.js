// Burns CPU in two functions, three to one.
/** @param {number} ms */
function heavy(ms) {
  for (const end = Date.now() + ms; Date.now() < end; );
}

/** @param {number} ms */
function light(ms) {
  for (const end = Date.now() + ms; Date.now() < end; );
}

heavy(60);
light(20);
