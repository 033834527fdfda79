"""For gdb: saves the registers, the stack and gdb's backtrace at each instruction of some calls."""

import json

import gdb


def snapshot():
    frame = gdb.newest_frame()
    names = [f"x{n}" for n in range(31)] + ["sp", "pc"]
    registers = [int(frame.read_register(name)) % 2**64 for name in names]
    stack = bytes(gdb.selected_inferior().read_memory(registers[31], 256)).hex()
    functions = []
    while frame:
        if frame.type() != gdb.INLINE_FRAME:
            functions.append(frame.name())
        frame = frame.older()
    return {"registers": registers, "stack": stack, "functions": functions}


samples, seen = [], set()
gdb.execute("tbreak *descend")
gdb.execute("continue")
while gdb.newest_frame().name() != "run":
    pc = gdb.newest_frame().pc()
    if pc not in seen:
        samples.append(snapshot())
    elif gdb.newest_frame().name() in ("spin", "mix"):
        gdb.execute("finish")
        continue
    seen.add(pc)
    gdb.execute("stepi")
with open("out/arm64.json", "w") as file:
    json.dump(samples, file)
gdb.execute("kill")
