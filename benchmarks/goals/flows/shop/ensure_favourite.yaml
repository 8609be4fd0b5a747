android:
  launch: shop://products
tasks:
  - name: ensure favourite
    flow:
      - aiInput: the search box
        value: Aurora
      - aiKeyboardPress: Enter
      - aiTap: '"Aurora Headphones"'
      - aiAction: make sure this product is saved as a favourite
