"""Writes the profiles that truth.test.js looks at, into the folder that it is given."""

import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import Profile


def large(seed, samples, seconds, lacking=()):
    """Thousands of functions and lines, with inlining, and one leaf that is called from all over."""
    rng = random.Random(seed)
    profile = Profile("samples/count", "work/count", seconds=seconds)

    def frame(number):
        name = f"example.com/pkg{number % 9}.(*T{number % 4}).{'Get' if number % 3 else 'get'}{number}"
        return f"{name}(/src/file{number % 50}.go:{10 + rng.randrange(3)})"

    for _ in range(samples):
        stack, at = ["main.main(/src/main.go:5)"], 0
        for _ in range(rng.randrange(2, 12)):
            at = (at * 7 + 1 + int(rng.expovariate(0.6))) % 2500
            if at not in lacking:
                stack.append((frame(at), "sync.lock(/go/sync.go:3)") if at % 11 == 0 else frame(at))
        if rng.random() < 0.02:
            stack.append("runtime.memmove(/go/memmove.s:1)")
        profile.add(stack, 1, rng.choice([1, 1, 2, 40]))
    return profile


def recursive():
    rng = random.Random(3)
    profile = Profile("samples/count")
    names = ["eval", "eval", "apply", "evalArgs", "Lookup", "gc", "op[int]", "héllo世界", "a" * 40 + "!"]
    for _ in range(300):
        profile.add(["main"] + rng.choices(names, k=rng.randrange(1, 7)), rng.randrange(1, 9))
    return profile


folder = Path(sys.argv[1])
large(1, 20000, 10).save(folder / "large.pb.gz")
large(2, 1500, 10, lacking=[2]).save(folder / "old.pb.gz")
large(3, 3000, 40, lacking=[3]).save(folder / "new.pb.gz")
recursive().save(folder / "recursive.pb.gz")
