"""pysubgroup's beam search, run in the peers' Python."""

import time


def beam_search(table):
    """The CPU seconds that it takes to find rules of up to three conditions for the column `wrong`."""
    import pysubgroup as ps

    start = time.process_time()
    selectors = ps.create_selectors(table, ignore=["wrong"])
    target = ps.BinaryTarget("wrong", 1)
    task = ps.SubgroupDiscoveryTask(table, target, selectors, ps.StandardQF(0.5), result_set_size=5, depth=3)
    ps.BeamSearch().execute(task)
    return {"seconds": time.process_time() - start}
