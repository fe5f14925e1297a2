"""Five nodes pass ten messages around: each that arrives is sent on to a random other node, 5 to 50 ms away.

Run as a module, it prints each side's deliveries per CPU second. simloop needs Python 3.12 or later.
"""

import asyncio
import json
import time
from heapq import heappop, heappush
from random import Random
from types import SimpleNamespace

import simloop
import simpy
import trio
import trio.testing

from benchmarks.rows import alternated
from uberbot.actors.frames import Ack
from uberbot.actors.host import Host, Parts, Settings
from uberbot.actors.machine import Machine
from uberbot.actors.messages import Received
from uberbot.actors.ports import Ports
from uberbot.sim.agenda import Agenda, Stream
from uberbot.sim.clock import VirtualClock
from uberbot.sim.disk import Disk
from uberbot.sim.engine import StepEngine
from uberbot.sim.network import Network
from uberbot.sim.topology import Topology
from uberbot.sim.trio_engine import TrioEngine

NODES, MESSAGES, LEAST_S, SPREAD_S = 5, 10, 0.005, 0.045
PEERS = [[other for other in range(NODES) if other != node] for node in range(NODES)]


class Passer(Machine):
    def __init__(self, cell, me):
        self.cell, self.connections, self.random = cell, [], Random(me).random

    def handle(self, message):
        if type(message) is Received:
            self.cell.send(self.connections[int(self.random() * 4)], message.frame)

    def settle(self):
        return 1e9


def ours(make_engine, until_s):
    """Through the mailboxes, scheduler and virtual network that scenarios use."""
    agenda, names = Agenda(), [str(node) for node in range(NODES)]
    engine, cells = make_engine(agenda), {}
    network = Network(agenda, Topology(names, None, (LEAST_S, LEAST_S + SPREAD_S)), 0, 60)
    for name in names:
        ports = Ports(VirtualClock(agenda, 0), None, Disk(), Random(name), None, engine, None, None)
        cell = cells[name] = Host(name, ports, Settings(parts=Parts(machine=Passer))).machine.cell
        network.stations[name] = SimpleNamespace(answers=True, listens=True, link=lambda _, cell=cell: cell)
    for name, peers in zip(names, PEERS, strict=True):
        cells[name].actor.connections = [network.dial(cells[name], name, str(peer)) for peer in peers]
    engine.run(1)
    for message in range(MESSAGES):
        cells[names[message % NODES]].actor.connections[0].send(Ack())
    engine.run(1 + until_s)
    return network.deliveries


def bare_heap(until_s):
    random, count, heap = Random(0).random, 0, [(0.0, message, message % NODES) for message in range(MESSAGES)]
    while heap[0][0] < until_s:
        now_s, _, node = heappop(heap)
        count += 1
        heappush(heap, (now_s + LEAST_S + SPREAD_S * random(), count, PEERS[node][int(random() * 4)]))
    return count


def on_simpy(until_s, *, processes):
    env, random, count = simpy.Environment(), Random(0).random, 0
    mailboxes = [simpy.Store(env) for _ in range(NODES)]

    def send(node):
        env.timeout(LEAST_S + SPREAD_S * random(), PEERS[node][int(random() * 4)]).callbacks.append(arrive)

    def handle(event):
        nonlocal count
        count += 1
        send(event.value)

    def post(event):
        mailboxes[event.value].put(event)

    def serve(node):
        while True:
            handle((yield mailboxes[node].get()))

    arrive = post if processes else handle
    for node in range(NODES if processes else 0):
        env.process(serve(node))
    for message in range(MESSAGES):
        send(message % NODES)
    env.run(until_s)
    return count


def on_simloop(until_s):
    loop, random, count = simloop.SimLoop(seed=0), Random(0).random, 0

    def arrive(node):
        nonlocal count
        count += 1
        loop.call_later(LEAST_S + SPREAD_S * random(), arrive, PEERS[node][int(random() * 4)])

    for message in range(MESSAGES):
        loop.call_soon(arrive, message % NODES)
    loop.run_until_complete(asyncio.sleep(until_s))
    loop.close()
    return count


def on_trio(until_s):
    random, count = Random(0).random, 0

    async def travel(node):
        nonlocal count
        while True:
            await trio.sleep(LEAST_S + SPREAD_S * random())
            node, count = PEERS[node][int(random() * 4)], count + 1

    async def main():
        with trio.move_on_after(until_s):
            async with trio.open_nursery() as nursery:
                for message in range(MESSAGES):
                    nursery.start_soon(travel, message % NODES)

    trio.run(main, clock=trio.testing.MockClock(autojump_threshold=0))
    return count


def rate(side, *args, **options):
    def measure():
        began_s = time.process_time()
        return side(*args, **options) / (time.process_time() - began_s)

    return measure


SIDES = {
    "step": rate(ours, StepEngine, 400),
    "trio": rate(ours, lambda agenda: TrioEngine(agenda, Stream(0)), 60),
    "SimPy, timeout callbacks": rate(on_simpy, 400, processes=False),
    "SimPy, a mailbox for each node": rate(on_simpy, 100, processes=True),
    "simloop": rate(on_simloop, 100),
    "trio, a sleep for each message": rate(on_trio, 20),
    "a bare heap loop": rate(bare_heap, 1000),
}

if __name__ == "__main__":
    print(json.dumps(alternated(SIDES)))
