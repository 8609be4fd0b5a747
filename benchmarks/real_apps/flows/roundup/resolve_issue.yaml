web:
  url: ${APP_URL}/
tasks:
  - name: eine Aufgabe mit einer Notiz abschließen
    flow:
      - aiAction: melde dich als anna an, das Passwort ist ${TRACKER_PASSWORD}
      - aiAction: öffne die Aufgabe zum VPN
      - aiInput: Änderungsnotiz
        value: Router getauscht, die Verbindung ist jetzt stabil.
      - aiAction: setze den Status auf erledigt und speichere
      - aiAssert: der Status steht auf „erledigt“
      - aiAssert: unter den Kommentaren steht annas Notiz, dass der Router getauscht wurde
      - aiTap: der Link „alle anzeigen“ in der Seitenleiste
      - aiAssert: die VPN-Aufgabe taucht nicht mehr auf, die übrigen vier offenen Aufgaben schon
