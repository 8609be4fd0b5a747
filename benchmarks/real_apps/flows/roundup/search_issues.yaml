web:
  url: ${APP_URL}/
tasks:
  - name: Aufgaben nach Stichwort und nach Bearbeiter suchen
    flow:
      - aiAction: mit dem Benutzer bernd und dem Passwort ${TRACKER_PASSWORD} einloggen
      - aiInput: das Suchfeld oben rechts
        value: Drucker
      - aiKeyboardPress: Enter
      - aiAssert: es gibt genau zwei Treffer, den Drucker im Flur und den im Lager
      - aiTap: der Link Suchen in der linken Leiste
      - aiAction: bei Zugewiesen clara auswählen und die Suche starten
      - aiAssert: alle gefundenen Aufgaben sind clara zugewiesen
      - aiAssert: die Datensicherung und das VPN sind unter den Treffern
