# The words of exports. Case, accents, spaces and punctuation (but for % and /) do not count, nor
# does a currency in brackets. A header matches as a whole, and of two the earlier name wins.
# Each list runs English, Spanish, Portuguese, French, German, Korean.

columns:
  platform: [Platform, Ad platform, Channel, Marketing channel, Plataforma, Canal, Plateforme,
    Plattform, Kanal, 매체]
  account: [Account name, Ad account name, Account, Ad account, Advertiser name,
    customer.descriptive_name, Nombre de la cuenta, Cuenta, Nome da conta, Conta, Nom du compte,
    Compte, Kontoname, Konto, 계정 이름, 계정]
  account_id: [Account ID, Ad account ID, Customer ID, Advertiser ID, Account number,
    Identificador de la cuenta, ID de cliente, Identificação da conta, ID do cliente, ID du compte,
    Numéro client, Konto-ID, Kundennummer, 계정 ID, 고객 ID]
  id: [Campaign ID, Campaign message ID, Unique Id, Session campaign ID, Identificador de la campaña, ID de la campaña,
    ID de campaña, Identificação da campanha, ID da campanha, ID de la campagne,
    Identifiant de la campagne, Kampagnen-ID, 캠페인 ID, ID]
  campaign: [Campaign name, Campaign, Campaigns, Session campaign, Session campaign name,
    First user campaign, utm_campaign, Flow name, Campaign message name, Nombre de la campaña,
    Nombre de campaña, Campaña, Campaña de la sesión, Campanha da sessão, Sitzung – Kampagne,
    Nome da campanha, Campanha, Nom de la campagne, Campagne, Kampagnenname, Name der Kampagne,
    Kampagne, 캠페인 이름, 캠페인명, 캠페인, Title, Name]
  ad_group: [Ad set name, Ad group name, Ad set, Ad group, Ad squad name, Ad squad,
    Nombre del conjunto de anuncios,
    Grupo de anuncios, Nombre del grupo de anuncios, Nome do conjunto de anúncios,
    Nome do grupo de anúncios, Nom de l'ensemble de publicités, Groupe d'annonces,
    Name der Anzeigengruppe, Anzeigengruppenname, Anzeigengruppe, 광고 세트 이름, 광고 그룹 이름, 광고그룹]
  ad: [Ad name, Creative name, Variant name, Ad, Creative, Ad title, Flow message name,
    Nombre del anuncio, Nome do anúncio, Nom de la publicité, Name der Anzeige, Anzeigenname,
    광고 이름]
  ad_group_id: [Ad set ID, Ad group ID, Ad squad ID, Identificador del conjunto de anuncios,
    ID del grupo de anuncios, Identificação do conjunto de anúncios, ID do grupo de anúncios,
    ID de l'ensemble de publicités, ID du groupe d'annonces, Anzeigengruppen-ID, 광고 세트 ID,
    광고그룹 ID]
  ad_id: [Ad ID, Creative ID, Identificador del anuncio, ID del anuncio, Identificação do anúncio,
    ID do anúncio, ID de la publicité, ID de l'annonce, Anzeigen-ID, 광고 ID]
  # In an affiliate report these stand for the campaign and the spend.
  publisher: [Publisher name, Publisher, Affiliate name, Affiliate, Partner name, Partner,
    Media partner, Publisher ID, Affiliate ID]
  commission: [Total commission, Commission, Commissions, Commission amount, Publisher commission,
    Total payout, Payout, Action cost, Comisión, Comissão, Provision]
  order: [Order name, Order number, Order ID, Order]
  product: [Product title, Product variant SKU, Product variant title, Variant SKU, Variant title,
    Product type, Product vendor, Product name, Product, SKU]
  # Amazon's bulk sheets give each campaign, and then each of its parts again.
  level: [Entity, Record type]
  keyword: [Search term, Customer search term, Search query, Keyword, Search keyword,
    searchTerm.value,
    Término de búsqueda de cliente, Término de búsqueda, Palabra clave, Termo de pesquisa, Palavra-chave, Terme de recherche,
    Mot clé, Suchbegriff, 검색어, 키워드]
  status: [Campaign status, Campaign state, Campaign delivery, Estado de la campaña,
    Entrega de la campaña, Status da campanha, Veiculação da campanha, État de la campagne,
    Diffusion de la campagne, Kampagnenstatus, Auslieferung der Kampagne, 캠페인 상태, 캠페인 게재,
    Primary status, 기본 상태, Delivery status, Delivery, Ad set delivery, Ad delivery, Status, State,
    Estado, État, Statut, 상태]
  status_detail: [Status reasons, Secondary status, Motivos del estado, Motivos do status,
    Motifs de l'état, Statusgründe, 상태 이유]
  result_type: [Result type, Result indicator, Tipo de resultado, Indicador de resultado,
    Indicador de resultados, Type de résultat, Indicateur de résultats, Ergebnistyp, Ergebnisart,
    Ergebnisindikator, 결과 유형, 결과 표시 도구]
  currency: [Currency code, Currency, Account currency, customer.currency_code, Código de moneda,
    Moneda, Divisa, Código da moeda, Moeda, Code de la devise, Code de devise, Devise, Währungscode,
    Währung, 통화 코드, 통화]

  day: [Send date, Sent date, Date, Day, By day, TimePeriod, Gregorian date, segments.date,
    stat_time_day, date.value, Transaction date, Order date, Nth day,
    Report date, Reporting date, Send time, Fecha, Día, Data, Jour, Datum, Tag, 날짜,
    일, 일자, 일별]
  week: [Week, Week of, Week starting, Week start, Week commencing, Week beginning, segments.week,
    Semana, Semaine, Woche, 주]
  week_ending: [Week ending, Week end]
  month: [Month, segments.month, Mes, Mois, Monat, 월, Quarter, Period, Date range, Year]
  first_day: [Reporting starts, Reporting start, date_start, first_day, Period start,
    Inicio del informe,
    Início dos relatórios, Début des rapports, Berichtsstart, Berichtsbeginn, 보고 시작]
  last_day: [Reporting ends, Reporting end, date_stop, last_day, Period end, Fin del informe,
    Término dos relatórios, Encerramento dos relatórios, Fim dos relatórios, Fin des rapports,
    Berichtsende, 보고 종료]
  # LinkedIn's: it opens a day, a month or the whole report.
  opening_day: [Start Date (in UTC), Data de início (em UTC), Startdatum (in UTC)]
  # Perhaps only the dates that a campaign is booked for, so any other dates come first.
  start: [Start date, Start, From, Fecha de inicio, Data de início, Date de début, Startdatum]
  end: [End date, End, To, Fecha de finalización, Data de término, Date de fin, Enddatum]

  spend: [Amount spent, Spend in account currency,
    Total spent, Spend, Cost, Ad spend, Total spend, Total cost, Media spend,
    Media cost, Ad cost, Spent, Costs, Google Ads cost, Ads cost, Importe gastado, Costo, Coste,
    Gasto, Inversión, Valor usado, Valor gasto, Montante gasto, Total investido, Valor investido,
    Custo, Investimento, Montant dépensé, Coût, Dépenses, Ausgegebener Betrag, Gesamtausgaben,
    Kosten, Ausgaben, 지출 금액, 비용, 광고비, cost_micros, metrics.cost_micros,
    metric.totalCost]
  revenue: [Purchases conversion value, Purchase conversion value,
    Website purchases conversion value, Conv. value, Conversion value, Conversions value,
    metrics.conversions_value, Total conversion value, Total conv. value, Total revenue, Revenue,
    Purchase revenue, Attributed revenue, Revenue generated, Purchase value, Total purchase value,
    Purchase value (website), Purchase value (app), Total complete payment value,
    Complete payment value, Gross revenue, Gross revenue (Shop), Total placed order value,
    Placed order value, 14 Day Total Sales, 7 Day Total Sales, Total order value (Checkout),
    Purchases value, Purchase total value, Sale amount, Sales, Total sales, Net sales, Gross sales,
    Valor de conversión de compras, Valor de conversión de las compras,
    Valor de conversión de compras en el sitio web, Valor total de pago completado, Valor de conv.,
    Valor conv., Valor de conversión, Ventas totales de 7 días, Ventas totales de 14 días, Ingresos,
    Ingresos totales, Valor de conversão da compra, Valor de conversão de compras,
    Valor de conversão das compras, Valor da conv., Receita, Receita total, Faturamento,
    Valeur de conversion des achats, Valeur de conv., Ventes totales sur 7 jours,
    Chiffre d'affaires, Revenus, Conversion-Wert für Käufe, Conv.-Wert, Conversion-Wert,
    Gesamtwert aller Conversions, "7 Tage, Umsatz gesamt", "14 Tage, Umsatz gesamt", Gesamtumsatz,
    Umsatz, 구매 전환값, 전환 가치, 매출, All conv. value]
  impressions: [Impressions, Impr., Impression, Imps, metrics.impressions, Google Ads impressions,
    Paid impressions,
    Impresiones, Impressões, Impressionen, 노출수, 노출]
  # Clicks that lead to the site come before clicks of any kind.
  clicks: [Link clicks, inline_link_clicks, Clicks (destination), Clics en el enlace,
    Clics (destino), Cliques no link, Cliques (destino), Clics sur un lien, Clics (destination),
    Link-Klicks, 링크 클릭, 클릭수(목적지), Clicks, Click, metrics.clicks, Clics, Cliques, Klicks,
    클릭수, 클릭, Paid outbound clicks, Outbound clicks,
    Total clicks, Clicks (all), Clics (todos), Cliques (todos),
    Clics (tous), Klicks (alle), 클릭(전체), Google Ads clicks, Swipe ups, Swipes, Paid Pin clicks,
    Pin clicks, All clicks]
  # An email's click rate counts people. An ad's counts clicks.
  unique_clicks: [Unique clicks]
  conversions: [Conversions, Conv., Conversion, metrics.conversions, Conversiones, Conversões, 전환수,
    전환, Purchases, Website purchases, Purchases (website), Complete payment,
    Total complete payment, Compras, Compras en el sitio web, Compras no site, Achats, Käufe,
    Website-Käufe, 구매, 14 Day Total Orders (#), 7 Day Total Orders (#),
    Pedidos totales de 7 días (#), "7 Tage, Aufträge gesamt (#)", Unique placed order, Placed order,
    Total orders, Orders, Key events, Eventos clave, Eventos principais, Schlüsselereignisse,
    Transactions, Ecommerce purchases, Total conversions (Checkout), Purchase total conversions,
    All conv.]
  # Used if there are no conversions. What they count differs by row.
  results: [Results, Result, Resultados, Résultats, Ergebnisse, 결과, Leads]
  recipients: [Total recipients, Recipients, Emails sent, Sends]
  delivered: [Successful deliveries, Delivered, Deliveries, Emails delivered]
  bounces: [Total bounces, Bounces, Bounced]
  hard_bounces: [Hard bounces]
  soft_bounces: [Soft bounces]
  opens: [Unique opens, Opens]
  unsubscribes: [Unsubscribes, Unique unsubscribes, Unsubscribed]
  sessions: [Sessions, Sesiones, Sessões, Sitzungen, 세션수]
  engaged_sessions: [Engaged sessions, Sesiones con interacción, Sessões engajadas]
  reach: [Reach, Alcance, Couverture, Reichweite, 도달]
  subject: [Subject, Subject line]

# What a sheet or a pivot table may put before the name of an amount.
prefixes: [Sum of, Total, Number of, No. of, "# of", "# of website", Actual, Ad, Marketing, metric.,
  Suma de, Total de, Soma de, Somme de, Summe von, 합계, 총]

# TikTok gives these twice: once for the count, and once for the value.
count_and_value: [총 구매 수(모든 채널), Total purchases (all channels), Total purchase]

# `names` are what a team's own sheet calls a platform. `signs` are headers, or the labels of
# title lines, that only its exports have. `kind` is ads unless it is given.
platforms:
  Meta:
    names: [Meta, Meta Ads, Facebook, Facebook Ads, FB, Instagram, Instagram Ads, IG, Messenger,
      Audience Network, Threads]
    signs: [Reporting starts, Campaign delivery, Result indicator,
      Attribution setting, Link clicks, date_stop, Importe gastado, Inicio del informe, Valor usado,
      Início dos relatórios, Montant dépensé, Début des rapports, Ausgegebener Betrag, Berichtsende,
      지출 금액, 보고 시작]
  Google Ads:
    names: [Google Ads, Google, AdWords, Google AdWords]
    signs: [Impr., Currency code, Conv. value, Cost / conv., Status reasons, Avg. CPC, Avg. CPM,
      cost_micros, metrics.cost_micros, Código de moneda, CPM prom., CPC prom.,
      CPC medio, Código da moeda, CPC méd., Code de la devise, CPC moy., Währungscode,
      Durchschn. CPC, Conv.-Wert, 통화 코드, 평균 CPC, Campaign report, Ad group report,
      Informe de campaña, Relatório de campanha, Rapport sur les campagnes, Kampagnenbericht,
      캠페인 보고서]
  Microsoft Ads:
    names: [Microsoft Ads, Microsoft, Microsoft Advertising, Bing, Bing Ads]
    signs: [TimePeriod, Gregorian date, Ad distribution, Account number, Report Time,
      Report Aggregation, Last Completed Available Day, Last Completed Available Hour,
      Potential Incomplete Data]
    # Google has these too, but beside Cost where Microsoft has Spend.
    spend_signs: [Impr., Avg. CPC]
  LinkedIn:
    names: [LinkedIn, LinkedIn Ads]
    signs: [Start Date (in UTC), Campaign Group Name, Campaign Group ID, Viral Impressions,
      Total Social Actions, Clicks to Landing Page, Campaign Performance Report (in UTC),
      Data de início (em UTC), Startdatum (in UTC), Klicks auf die Zielseite, Virale Impressions]
  TikTok:
    names: [TikTok, TikTok Ads]
    signs: [Clicks (destination), CPC (destination), CTR (destination), Primary status, By day,
      stat_time_day, Clics (destino), Cliques (destino), Clics (destination), 클릭수(목적지), 기본 상태]
  Amazon Ads:
    names: [Amazon Ads, Amazon]
    signs: [Portfolio name, Portfolio, 14 Day Total Sales, 7 Day Total Sales, Customer search term,
      Click-Thru Rate (CTR), Total Advertising Cost of Sales (ACoS), Campaign bidding strategy,
      ACOS, Top-of-search IS, Ventas totales de 7 días, Nombre de la cartera,
      "7 Tage, Umsatz gesamt", date.value, searchTerm.value, metric.totalCost]
  Klaviyo:
    kind: email
    names: [Klaviyo]
    signs: [Unique placed order, Placed order rate, Campaign channel, Variant name, Flow name,
      Spam complaints, Campaign message channel, Total placed order value]
  Mailchimp:
    kind: email
    names: [Mailchimp]
    signs: [Abuse complaints, Times forwarded, Folder Id, Unique Id, Total gross sales]
  GA4:
    kind: site analytics
    names: [GA4, Google Analytics]
    signs: [Engaged sessions, Key events, Event count, Session campaign, Session source / medium,
      Session default channel group, Session primary channel group (Default Channel Group), Property,
      Propiedad, Propriedade, Propriété, Sesiones con interacción, Sessões engajadas]
  Pinterest:
    names: [Pinterest, Pinterest Ads]
    signs: [Spend in account currency, Pin clicks, Paid Pin clicks, Pin ID,
      Total conversions (Checkout), Total order value (Checkout)]
  Snapchat:
    names: [Snapchat, Snapchat Ads, Snap]
    signs: [Swipe ups, Swipes, Swipe up rate, eCPSU, Paid eCPM, Ad squad name, Ad squad ID]
  Reddit:
    names: [Reddit, Reddit Ads]
    signs: [Subreddit, Upvotes, Comment upvotes, Comment downvotes, Comments page views]
  X: {names: [X Ads, Twitter, Twitter Ads]}
  Affiliates: {names: [Affiliates, Affiliate]}
  Search Console:
    kind: organic search
    names: [Search Console, Google Search Console]
    signs: [Top queries, Top pages, Search appearance, Häufigste Suchanfragen]
  Shopify:
    kind: shop sales
    names: [Shopify]
    signs: [Financial status, Lineitem quantity, Lineitem name, Net items sold, Net quantity,
      Product variant SKU, Ordered item quantity]

# Where no header is one platform's alone: the first platform whose headers are all there.
shared:
  - [Snapchat, Amount spent, Paid impressions]
  - [Reddit, Amount spent, Ad group name]
  - [Reddit, Amount spent, eCPM]
  - [Meta, Amount spent]
  - [Google Ads, Customer ID, Cost]
  - [Google Ads, Customer ID, Clicks]
  - [Google Ads, Customer ID, Impressions]
  - [Search Console, Clicks, Impressions, Position]
  - [Search Console, Clics, Impresiones, Posición]
  - [Search Console, Cliques, Impressões, Posição]
  - [Search Console, Clics, Impressions, Position]
  - [Search Console, Klicks, Impressionen, Position]
  - [Search Console, 클릭수, 노출, 게재 순위]
  - [Shopify, Gross sales, Discounts, Net sales]

# Headers that show what a table of no known platform is about.
kinds:
  ads: [CPC, CPM, CPA, ROAS, Cost per click, Impression share, Bid, Ad spend, Ad cost, Media spend,
    Media cost, Marketing spend]
  email: [Open rate, Subject line]
  shop sales: [Net sales, Gross sales, Average order value, AOV, Units sold, Items sold]
  # Here "Total spent" is a customer's, and "Cost" a product's.
  other: [Accepts email marketing, Accepts marketing, First name, Last name, Customer name,
    Customer email, Customer ID, SKU, Variant SKU, Unit price, Retail price]

# With one of these words in a header, "Cost" may be for anything that the company buys.
bills: [Supplier, Vendor, Invoice, Payee, Merchant, Expense, Proveedor, Factura, Fornecedor, Fatura,
  Fournisseur, Facture, Lieferant, Rechnung, Rechnungsnummer, 거래처]

plans:
  headers: [Planned spend, Planned cost, Planned budget, Planned revenue, Planned impressions,
    Planned clicks, Planned conversions, Planned, Plan spend, Spend plan, Spend (planned),
    Forecast spend, Forecast revenue, Projected spend, Target spend, Spend target, Target revenue,
    Revenue target, Budgeted spend, Inversión prevista, Investimento planejado, Budget prévu,
    Geplante Kosten]
  # These make a plan unless `delivery` shows a campaign that has run.
  budgets: [Budget, Monthly budget, Total budget, Media budget, Presupuesto, Orçamento, 예산]
  delivery: [Impressions, Impr., Clicks, Conversions, Revenue, Status, Campaign status]
  # A folder, a file, a sheet or a title that is called this, or ends like this, its dates aside.
  names: [Plan, Planning, Budget, Forecast, Targets, Presupuesto, Orçamento, 예산]
  endings: [Media plan, Marketing plan, Spend plan, Budget plan, Media budget, Marketing budget,
    Plan de medios, Plano de mídia, Plan média, 미디어 플랜]

# Shopify's orders export, which has a row for each line item. It is known by one of `signs`.
orders:
  signs: [Financial status, Lineitem quantity, Lineitem name]
  void: [Voided, Expired]
order_columns:
  order: [Name]
  revenue: [Total]
  day: [Created at]
  currency: [Currency]
  refunded: [Refunded amount]
  cancelled: [Cancelled at]
  payment: [Financial status]

# Columns by which a platform splits a campaign's figures.
breakdowns: [Device, Device type, Device platform, Impression device, Country, Country/Territory,
  Postal code, Postcode, Zip code, Zip,
  Region, DMA region, City, Age, Age range, Gender, Placement, Network, Network (with search partners),
  Hour, Start hour, Hour of day, Hour of the day, Day of the week, Dispositivo, País, Región, Edad,
  Sexo, Ubicación, Região, Idade, Gênero, Posicionamento, Appareil, Pays, Genre, Gerät, Land, Alter,
  Geschlecht, Platzierung, 기기, 국가, 지역, 연령, 성별, 노출 위치]

# Headers of people's details. Numbers, as in Address2, do not count.
personal:
  # Personal at the end of a header, unless they follow one of `things`: "Pickup address".
  details: [First name, Last name, Full name, Surname, Given name, Family name, Middle name,
    Forename, Legal name, Real name, FNAME, LNAME, Address, Street, Ship to, Bill to,
    Phone number, Mobile number, Telephone number, IP, Date of birth, Birth date, DOB,
    Customer description,
    Apellido, Apellidos, Nombre completo, Nombre y apellidos, Dirección, Domicilio, Calle,
    Número de teléfono, Sobrenome, Nome completo, Endereço, Morada, Rua,
    Prénom, Nom de famille, Nom complet, Adresse, Rue, Numéro de téléphone,
    Vorname, Nachname, Straße, Anschrift, Hausnummer, Telefonnummer,
    Lieferadresse, Rechnungsadresse, 성명, 고객명, 주소, 전화번호,
    Email address, Home address, Mailing address, Postal address, Street address, IP address]
  things: [Campaign, Ad, Product, Brand, Web, Website, Page, Gift, Carousel, High]
  # Personal too, except in a report of ads by place.
  postcodes: [Zip, Zip code, Postcode, Postal code, Código postal, CEP, Code postal, PLZ,
    Postleitzahl, 우편번호]
  # Personal if they hold numbers like a phone's. Email addresses are found under any header.
  contacts: [Email, Phone, Telephone, Tel, Mobile, Mobile phone, Cell, Cell phone, WhatsApp, Fax,
    Correo, Correo electrónico, Teléfono, Móvil, Celular, Telefone, Courriel, Téléphone, Portable,
    Telefon, Handy, 이메일, 휴대폰, 연락처]
  # Personal if they hold names, or beside a detail or a name: "Customer name".
  people: [Customer, Contact, Buyer, Recipient, Subscriber, Member, Creator, Influencer, Ambassador,
    Employee, Staff, Owner, Author, Reviewer, Person, Attendee, Guest, Cardholder, Created by,
    Assigned to, Sales rep, Account manager, Account owner, Deal owner, Contacto, Comprador,
    Destinatario, Contato, Destinataire, Ansprechpartner, Empfänger, 고객, 수령인, 주문자, 담당자]
  # Personal only beside a detail or a name: "Billing zip".
  owners: [Billing, Shipping, Ship, Ship to, Bill to, Delivery, Default address, Card, User, Lead,
    Your, Primary, Work, Home, Cliente, Facturación, Envío, Cobrança, Entrega, Facturation,
    Livraison, Kunde, Kunden, 배송]
  links: [of, "on", de, del, do, da, du, des]
  # What may follow a detail: "Mobile no."
  endings: [Line, Number, "No", Nr]
  # These are a person's only in a list of people: one with their details, or a `roster` header.
  name: [Name, FN, LN, Nombre, Nome, Nom, 이름]
  roster: [Handle, Instagram handle, TikTok handle, Followers, Job title, Birthday]
  notes: [Note, Notes, Note attributes, Customer note, Gift message,
    Notas, Observações, Notizen, 메모]
  # Under a header that ends like this, what looks like a phone number or an IP address is not.
  codes: [ID, SKU, Code, Barcode, EAN, UPC, GTIN, ISBN, ASIN, Version, Account, Account number,
    Order number, Tracking number, ID de cliente, ID do cliente, Numéro client, Kundennummer]

statuses:
  active: [Active, Enabled, Enable, Eligible, Eligible (Limited), Running, Live, "On", Delivering,
    Learning, Sending, CAMPAIGN_STATUS_ENABLED,
    Habilitada, Habilitado, Activa, Activo, Ativada, Ativado, Ativa, Ativo,
    Activée, Activé, Actif, Aktiviert, Aktiv, 활성, 운영 가능, 사용 설정됨]
  paused: [Paused, Inactive, Disabled, Disable, "Off", not_delivering, campaign_paused,
    adset_paused, Detenida, En pausa, Pausada, Pausado, Inactiva, Inativa, Inativo, Mise en veille,
    En pause, Pausiert, Inaktiv, 일시 중지, 일시중지됨]
  draft: [Draft, In draft, Scheduled, Planned, Borrador, Rascunho, Brouillon, Entwurf, 초안]
  ended: [Ended, Completed, recently_completed, Finished, Removed, Deleted, Archived, Canceled,
    Cancelled, CAMPAIGN_ARCHIVED, Sent,
    Finalizada, Quitada, Eliminada, Removida, Concluída, Supprimée, Terminée,
    Entfernt, Beendet, 삭제됨, 종료됨]

# Found anywhere in a status or its reasons.
limited_by_budget: [Limited by budget, Budget constrained, Out of budget, Budget paused,
  Limitada por el presupuesto, Limitado por el presupuesto, Limitada pelo orçamento,
  Limitado pelo orçamento, Limitée par le budget, Limité par le budget, Durch Budget eingeschränkt,
  예산 제약]

# What a cell says when it has nothing to say, besides dashes.
missing: [n/a, "#N/A", na, n.a., "null", none, nan, (blank), n/d, k.A.]

totals:
  words: [Total, Totals, Grand total, Subtotal, Sum, Overall, Overall total, Account total,
    Report total, All campaigns, Totales, Total general, Total geral, Totaux, Gesamt, Summe,
    Insgesamt, Gesamtsumme, Gesamtergebnis, Zwischensumme, 총계, 합계, 총합계, Average,
    Totale, Totaal]
  # Microsoft's.
  parts: [Search total, Audience total, Audience ads total, Content total, Deleted items total]
  # What follows the word in "Total: Account".
  account: [Account, Cuenta, Conta, Compte, Konto, 계정]
  rows: [campaign, campana, campanha, campagne, kampagne, 캠페인, adgroup, filt, 필터]
  # What a team's own sheet works out below its total.
  footers: [Budget, Total budget, Monthly budget, Remaining, Remaining budget, Budget remaining,
    Budget left, Target, Goal, Plan, Forecast, Variance, Difference, Change, Average, ROAS, ROI, CPA,
    CPC, CTR, Presupuesto, Orçamento, 예산]
  # Meta's pivot tables write this where a row adds up the level below.
  all: [All, Todos, Todas, Tous, Alle, 전체]

# Words in the title lines that give the period's first day and its last.
bounds:
  first: [start, from, inicio, début, startdatum, 시작일]
  last: [end, to, fin, finalización, término, enddatum, 종료일]

# Words in the title lines that mark the day on which the file was made.
exported: [generated, exported, export date, downloaded, created, updated, as of, printed, run on,
  generado, gerado, généré, erstellt]
