def test_a_new_runner_is_sent_to_the_public_address(terminal, monkeypatch):
    public = "https://darner.example.com"
    monkeypatch.setattr(type(terminal.instance), "url", public)
    assert f"darner runner {public}\n" in terminal("runners", "add", "one").err
