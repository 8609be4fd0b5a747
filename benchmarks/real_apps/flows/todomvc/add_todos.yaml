web:
  url: ${APP_URL}/
tasks:
  - name: add todos and keep them
    flow:
      - aiInput: the new todo box
        value: Buy milk
      - aiKeyboardPress: Enter
      - aiAction: add two more todos, Walk the dog and then Pay rent
      - aiAssert: the footer says 3 items left
      - Reload:
      - aiAssert: the list reads Buy milk, Walk the dog, Pay rent from top to bottom
