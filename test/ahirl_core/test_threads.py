from threadpoolctl import threadpool_info, threadpool_limits

from ahirl import Teacher
from ahirl_core.threads import one_blas_thread
from ahirl_high_level.checkpoints import dump_policy


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_the_last_user_gives_the_caller_its_threads_back():
    with threadpool_limits(2):
        with one_blas_thread:
            with one_blas_thread:
                assert blas_threads() == {1}
            assert blas_threads() == {1}
        assert blas_threads() == {2}


def test_what_python_teaches_does_not_depend_on_the_caller_s_threads():
    def taught(threads):
        with threadpool_limits(threads), Teacher(world="site", robot="wheeled") as teacher:
            return dump_policy(teacher.teach(labels=4))

    assert taught(2) == taught(1)
