def test_a_turn_is_stored_in_few_queries(key_api, django_assert_num_queries):
    api = key_api()

    def send(message_id, text="Hello again, could you tell me when my order will arrive?"):
        messages = [{"id": message_id, "role": "user", "content": text}]
        return api.post("/agents/helper/messages", user="ada", thread="t1", messages=messages)

    send("first")
    with django_assert_num_queries(9):  # two of them are the test's own savepoint
        assert send("second").status_code == 202
    with django_assert_num_queries(10):  # it could be a password, so the question is looked up
        assert send("third", "Hello").status_code == 202
