from concurrent.futures import ThreadPoolExecutor


def test_no_value_slips_in_under_the_old_type_while_a_field_is_retyped(server):
    api = server.new_workspace().api
    api.post("/agents", json={"slug": "a"})
    api.put("/agents/a/schema", json={"fields": [{"name": "size", "type": "text"}]})

    def write(user):
        if user == 12:
            retyped = {"fields": [{"name": "size", "type": "number"}], "confirm": True}
            api.put("/agents/a/schema", json=retyped).raise_for_status()
        body = {"user": str(user), "values": {"size": str(user)}}
        api.patch("/agents/a/profile", json=body).raise_for_status()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(24)))
    for user in range(24):
        assert api.get("/agents/a/profile", params={"user": user}).json()["values"] == {
            "size": user
        }
