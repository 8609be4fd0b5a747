android:
  launch: shop://products
tasks:
  - name: cheap accessories
    flow:
      - aiAction: add one of every accessory that costs less than $15 to the cart
