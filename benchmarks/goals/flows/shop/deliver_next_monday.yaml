android:
  launch: shop://cart
tasks:
  - name: deliver next monday
    flow:
      - aiTap: '"Checkout"'
      - aiAction: Wähle den kommenden Montag als Lieferdatum
