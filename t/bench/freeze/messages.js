// JavaScript twin of messages.pir.
"use strict";
const { measure, mix, nextRandom } = require("./timing");

function build(n) {
  const words = 'the goat ate my "hat" again and caf\u00e9 was closed so we walked home in rain'.split(" ");
  return Array.from({ length: n }, (_, i) => {
    let state = nextRandom();
    const author = { name: `user${state % 5000}`, followers: state % 700 };
    const text = Array.from({ length: state % 20 + 5 }, () => words[(state = nextRandom()) % 16]).join(" ");
    const tags = Array.from({ length: state % 4 }, () => `tag${(state = nextRandom()) % 300}`);
    const message = { id: i + 1000000, author, text, tags };
    if (state % 3 === 0) message.place = [state % 90000 / 1000, state % 90000 / 1000 / 7];
    return message;
  });
}

function walk(messages) {
  let check = 0;
  for (const m of messages) {
    check = mix(check, m.id, m.author.followers, m.text.length, m.tags.length);
    if (m.place) check = mix(check, Math.floor(m.place[1] * 1000000));
  }
  return check;
}

measure(build, walk);
