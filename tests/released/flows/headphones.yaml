android:
  deviceId: emulator-5554
tasks:
  - name: search
    flow:
      - aiAction: open the browser and go to shop.example
      - aiAction: type 'Headphones' in the search box and press Enter
      - sleep: 500
      - aiAction: scroll down by 800px
  - name: read the results
    flow:
      - aiQuery: "{name: string, price: number, subTitle: string}[], the items on show"
        name: headphones
      - aiAssert: there is a Filter button on the page
