"""The mark for an evaluation: `bare_loop.py CASES URL THREADS` asks, and stores nothing."""

import csv
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openai


def main(cases: str, url: str, threads: str) -> None:
    client = openai.OpenAI(base_url=url, api_key="none")

    def ask(case: dict[str, str]) -> str | None:
        reply = client.chat.completions.create(
            model="bench", messages=[{"role": "user", "content": case["input"]}]
        )
        return reply.choices[0].message.content

    with Path(cases).open(encoding="utf-8") as file, ThreadPoolExecutor(int(threads)) as pool:
        print(len(list(pool.map(ask, csv.DictReader(file)))))


if __name__ == "__main__":
    main(*sys.argv[1:])
