import weakref


def test_runs_in_a_loop_do_not_keep_a_program_from_freeing_its_garbage(run_table):
    class Cycle:
        def __init__(self):
            self.itself = self

    freed = []
    for _ in range(10):
        run_table("outcome,score / 1,0.9 / 0,0.2 / 1,0.4 / 0,0.6")
        freed.append(weakref.ref(Cycle()))
    assert freed[0]() is None
