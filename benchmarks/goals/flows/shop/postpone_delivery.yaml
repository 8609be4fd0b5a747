android:
  launch: shop://cart
tasks:
  - name: postpone delivery
    flow:
      - aiTap: '"Checkout"'
      - aiAction: postpone the delivery date by two days
