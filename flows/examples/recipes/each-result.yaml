# The list is read afresh on every run, and one recording of each step serves all its rows.
android:
  launch: com.example.shop
tasks:
  - name: each product's page has the price that the list gave
    flow:
      - aiInput: the search box
        value: watch
      - aiKeyboardPress: Enter
      - aiQuery: "{name: string, price: number}[], the products on show"
        name: products
      - assertThat: len(products) > 0
      - repeat:
          forEach: ${products}
          as: product
          flow:
            - aiTap: {id: name, text: "${product.name}"}
            - aiAssert: the text "${= money(product.price, 'USD')}" is visible
            - AndroidBackButton:
