def test_a_light_parcel_to_london_arrives_next_day(client):
    response = client.post("/quotes", json={"postcode": "SW1A 1AA", "grams": 400})

    assert response.json() == {"pence": 395, "days": 1}


def test_each_started_kilo_is_charged(client):
    response = client.post("/quotes", json={"postcode": "iv23xt", "grams": 2001})

    assert response.json() == {"pence": 1250, "days": 4}


def test_a_postcode_outside_the_network_is_refused(client):
    response = client.post("/quotes", json={"postcode": "JE2 3NN", "grams": 400})

    assert response.status_code == 422
