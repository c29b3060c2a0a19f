"""The oracles straight from their definitions: a full search of the graph at every clock."""

NAMED = {"link": (1, 3), "root": (2,), "realloc": (1, 3)}
NAMED |= dict.fromkeys(["new", "load", "store", "use"], (1,))


def resolve(events):
    """Replaces IDs with birth numbers."""
    born, clock = {0: 0}, 0
    for event in events:
        event = list(event)
        places = NAMED.get(event[0], (1,) if event[0] in ("free", "forget") else ())
        allocates = event[0] in ("new", "realloc")
        for place in places[allocates:]:
            event[place] = born[event[place]]
        if allocates:
            clock += 1
            born[event[1]] = event[1] = clock
        yield event


def reachable(seeds, fields):
    found, stack = set(), list(seeds)
    while stack:
        each = stack.pop()
        if each and each not in found:
            found.add(each)
            stack.extend(fields[each].values())
    return found


def death_times(events):
    """A row an object: born, bytes, live, reach, program, with None for never."""
    events = list(resolve(events))
    last_use = {}
    for index, event in enumerate(events):
        last_use |= {event[place]: index for place in NAMED.get(event[0], ())}

    size, live, reach, program, fields, roots = {}, {}, {}, {}, {}, {}
    pointer = 8

    def settle(index):
        seeds = [*roots.values(), *(each for each in size if last_use[each] >= index)]
        for each in size.keys() - reachable(seeds, fields) - reach.keys():
            reach[each] = len(size)

    for index, (kind, *operands) in enumerate(events):
        if kind == "layout":
            pointer = operands[1]
        elif kind in ("new", "realloc"):
            settle(index)
            new = operands[0]
            size[new], fields[new] = operands[1], {}
            if kind == "realloc":
                old = fields[operands[2]].items()
                fields[new] = {at: to for at, to in old if at + pointer <= size[new]}
                program[operands[2]] = new
        elif kind == "link":
            fields[operands[0]][operands[1]] = operands[2]
        elif kind == "forget":
            fields[operands[0]].pop(operands[1], None)
        elif kind == "store" and operands[2]:
            name, start, length = operands
            for at in [at for at in fields[name] if start - pointer < at < start + length]:
                del fields[name][at]
        elif kind == "root":
            live[roots.get(operands[0])] = len(size)
            roots[operands[0]] = operands[1]
        elif kind == "free":
            program[operands[0]] = len(size)
        for place in NAMED.get(kind, ()):
            live[operands[place - 1]] = len(size)
    settle(len(events))
    live |= dict.fromkeys(roots.values())
    return [(each, size[each], live[each], reach.get(each), program.get(each)) for each in size]


def held_after_each_allocation(rows, column):
    return [
        sum(row[1] for row in rows[:clock] if row[column] is None or row[column] >= clock)
        for clock in range(1, len(rows) + 1)
    ]
