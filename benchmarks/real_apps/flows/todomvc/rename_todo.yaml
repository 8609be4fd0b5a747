web:
  url: ${APP_URL}/
tasks:
  - name: rename a todo, and abandon a second edit
    flow:
      - aiAction: create two todos, Send invoice and Clean desk
      - aiDoubleClick: Send invoice
      - aiInput: the todo being edited
        value: Send reminder
      - aiKeyboardPress: Enter
      - aiDoubleClick: the Clean desk todo
      - aiInput: the todo being edited
        value: Clean garage
      - aiKeyboardPress: Escape
      - aiAssert: the todos are Send reminder and Clean desk
