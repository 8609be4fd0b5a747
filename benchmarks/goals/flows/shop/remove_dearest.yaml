android:
  launch: shop://cart
tasks:
  - name: remove dearest
    flow:
      - aiAction: Entferne den teuersten Artikel aus dem Warenkorb
