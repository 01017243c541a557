from tests.sources.forge.conftest import _a_model, new_scene, scene  # noqa: F401
