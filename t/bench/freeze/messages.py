"""Python twin of messages.pir."""

from typing import Any

from timing import measure, mix, randoms

SENTENCE = (
    'the goat ate my "hat" again and caf\u00e9 was closed so we walked home in rain'
)


def build(n: int) -> list[dict[str, Any]]:
    words, states, messages = SENTENCE.split(), randoms(), []
    for i in range(n):
        state = next(states)
        author = {"name": f"user{state % 5000}", "followers": state % 700}
        text, tags = [], []
        for _ in range(state % 20 + 5):
            state = next(states)
            text.append(words[state % 16])
        for _ in range(state % 4):
            state = next(states)
            tags.append(f"tag{state % 300}")
        message = {
            "id": i + 1000000,
            "author": author,
            "text": " ".join(text),
            "tags": tags,
        }
        if state % 3 == 0:
            message["place"] = [state % 90000 / 1000, state % 90000 / 1000 / 7]
        messages.append(message)
    return messages


def walk(messages: list[dict[str, Any]]) -> int:
    check = 0
    for m in messages:
        check = mix(
            check, m["id"], m["author"]["followers"], len(m["text"]), len(m["tags"])
        )
        if "place" in m:
            check = mix(check, int(m["place"][1] * 1000000))
    return check


measure(build, walk)
