"""How quickly a local model reads and answers, in each precision, and beside transformers' own `generate`.

Usage: OMP_NUM_THREADS=1 python bench/local_models.py [MODEL]
"""

import random
import sys
import time

from tiercel.models.model import open_model
from tiercel.models.port import Settings

NAME = sys.argv[1] if len(sys.argv) > 1 else "HuggingFaceTB/SmolLM2-360M-Instruct"
DICE = random.Random(0)
SCREEN = "\n".join(f"{500 + row} call: bid {DICE.uniform(0, 9):.2f}, ask {DICE.uniform(0, 9):.2f}" for row in range(20))
QUESTIONS = [f"{SCREEN}\nWhat is the bid of the {500 + row} call? Give the number only." for row in range(7)]


def timed(work):
    started = time.process_time()
    return work(), time.process_time() - started


def ours(precision):
    model = open_model(NAME, Settings(precision=precision, deadline=10**12))
    model.ask("Count to fifty.", max_tokens=1)
    long, writing = timed(lambda: model.ask("Count to fifty.", max_tokens=24))
    first, reading = timed(lambda: model.ask(SCREEN, max_tokens=1))
    model.ask("Forget it.", max_tokens=1)
    _, batch = timed(lambda: model.ask_many(QUESTIONS, max_tokens=5))
    read = (first.usage.input_tokens - first.usage.cache_read_tokens) / reading
    print(f"{precision}: reads {read:.0f} and writes {long.usage.output_tokens / writing:.1f} tokens a CPU second")
    print(f"{precision}: {len(QUESTIONS)} questions on one screen in {batch:.1f} CPU seconds")


def peer():
    from transformers import pipeline

    generate = pipeline("text-generation", NAME, dtype="bfloat16")
    chats = [[{"role": "user", "content": question}] for question in QUESTIONS]
    _, seconds = timed(lambda: generate(chats, max_new_tokens=5, do_sample=False))
    print(f"transformers' pipeline, bfloat16: the same questions in {seconds:.1f} CPU seconds")


if __name__ == "__main__":
    ours("float32")
    ours("bfloat16")
    peer()
