import asyncio

import psycopg

from darner.store.bells import listening, ringing
from tests.kit.instances import opened


async def rings(bell, seconds):
    try:
        await asyncio.wait_for(bell.wait(600), seconds)
    except TimeoutError:
        return False
    return True


def test_a_commit_rings_its_own_topic_alone(instance):
    async def listen():
        with listening(instance.database, "a") as a, listening(instance.database, "b") as b:
            with ringing(instance.database, "a"):
                assert not await rings(a, 0.05)
            return await rings(a, 30), await rings(a, 0.05), await rings(b, 0.05)

    assert asyncio.run(listen()) == (True, False, False)


def test_another_process_rings_through_postgresql_after_a_restart_too(postgres, tmp_path, cache):
    url = postgres.new_database()

    async def listen(database):
        with listening(database, "a") as bell:
            for is_first in (True, False):
                assert await rings(bell, 30), "it rings once it listens, for what it missed"
                assert not await rings(bell, 0.05)
                with psycopg.connect(url, autocommit=True) as other:
                    other.execute("NOTIFY darner, 'a'")
                assert await rings(bell, 30)
                if is_first:
                    postgres.stop()
                    postgres.start()

    with opened(tmp_path / "home", cache, database_url=url) as instance:
        asyncio.run(listen(instance.database))
