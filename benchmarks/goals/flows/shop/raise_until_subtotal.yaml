android:
  launch: shop://cart
tasks:
  - name: raise until subtotal
    flow:
      - aiAction: Erhöhe die Menge der Power Bank, bis die Zwischensumme über 400 $ liegt
