android:
  launch: shop://cart
tasks:
  - name: depending on total
    flow:
      - aiAction: if the total is over $300, remove the last item, otherwise add one more of the first item
