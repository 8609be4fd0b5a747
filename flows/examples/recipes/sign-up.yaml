# Start `python sign_up_server.py`, and then run this file by its name. It needs the extra [web].
# A file with `inputs` is left out when its folder is run, so the other examples need no server.
inputs:
  server: ${SIGN_UP_SERVER:-http://127.0.0.1:8025}
web:
  url: ${SIGN_UP_SERVER:-http://127.0.0.1:8025}
tags: [web]
tasks:
  - name: sign up with a one-time code
    flow:
      - set:
          email: ${= fake.email()}
      - aiInput: Email
        value: ${email}
      - aiTap: Send me a code
      - http:
          url: ${server}/inbox?to=${email}
          until: len(json) > 0
        name: inbox
      - aiInput: Code
        value: ${inbox.json.0.code}
      - aiTap: Confirm
      - aiAssert: the text "Welcome, ${email}" is visible
