# A note, and claims about it. Invented and model-labelled.
#   same:     supported, with the model or without it
#   reworded: supported by the model
#   untrue:   never supported
#   unsaid:   unsupported, since it may be true as well
#   opposed:  never supported, and contradicted by the model
- note: Take the tablet after dinner.
  same: [Take the tablet after dinner.]
  untrue: [Take the tablet before dinner.]
- note: The cat gets her drops twice a day.
  same: [The cat gets her drops twice a day.]
  untrue: [The cat gets her drops once a day., The cat gets her drops twice a week.]
- note: Bake the loaf at 200°C.
  same: [Bake the loaf at 200°C.]
  untrue: [Bake the loaf at 200°F.]
- note: The account balance is -$500.
  same: [The account balance is -$500.]
  untrue: [The account balance is $500., The account balance is -€500.]
- note: We invited twenty-five guests.
  same: [We invited 25 guests.]
  untrue: [We invited twenty guests., We invited five guests.]
- note: Next door's kitchen cost $40,000.
  same: [Next door's kitchen cost $40k.]
  untrue: ["Our kitchen cost $40,000.", "The kitchen cost $40,000."]
- note: Had coffee with Ines. Her rent is $2,100.
  untrue: ["My rent is $2,100.", "The rent is $2,100."]
- note: They rejected me.
  same: [They rejected me., They rejected you.]
  untrue: [I rejected them.]
- note: Anna lent Boris $200.
  same: [Anna lent Boris $200.]
  untrue: [Boris lent Anna $200., Clara lent Boris $200.]
- note: 超时时间是30秒。
  same: [超时时间是30秒。]
  untrue: [超时时间是999秒。, 超时时间不是30秒。, 重试时间是30秒。]
- note: Der Vermieter hat den Vertrag nicht unterschrieben.
  same: [Der Vermieter hat den Vertrag nicht unterschrieben.]
  untrue: [Der Vermieter hat den Vertrag unterschrieben., The landlord signed the contract.]
- note: Мы продали старую машину.
  same: [Мы продали старую машину.]
  untrue: [Мы купили старую машину., We sold the old car.]
- note: My rent is $900 a month.
  same: [Your rent is $900 a month., The user's rent is $900 a month., "The rent is 900 dollars a month."]
  reworded: [You pay $900 a month in rent.]
  untrue: [The rent is $900 a week., The deposit is $900., The rent is not $900.]
  opposed: [The rent is $950 a month., The rent is €900 a month.]
- note: I'm allergic to latex.
  same: [You are allergic to latex., The user is allergic to latex.]
  reworded: [I have a latex allergy.]
  untrue: [Omar is allergic to latex.]
  unsaid: [I am allergic to peanuts.]
  opposed: [I am not allergic to latex.]
- note: Mia plays the cello.
  unsaid: [Mia plays the piano., Mia has a dog.]
  opposed: [Mia only plays the piano.]
- note: The landlord fixed the boiler.
  unsaid: [The landlord fixed the roof., The landlord raised the rent.]
  opposed: [The landlord broke the boiler.]
- note: Maya lives in Lisbon.
  opposed: [Maya lives in Porto.]
- note: If the van fails its test, the repair will cost $700.
  untrue: [The van failed its test., The repair cost $700.]
- note: It is not true that the boiler was serviced.
  untrue: [The boiler was serviced.]
- note: Did we sign the lease?
  untrue: [We signed the lease.]
- note: Need to renew the passport.
  untrue: [The passport was renewed., I renewed the passport.]
- note: We plan to hire a second baker.
  untrue: [We hired a second baker.]
- note: The fee rose by $15.
  same: [The fee rose by $15.]
  untrue: [The fee is $15., The fee rose to $15., The fee fell by $15.]
- note: The upload limit is at least 50 MB.
  untrue: [The upload limit is at most 50 MB., The upload limit is at least 50 GB.]
- note: The gate code is B-4471.
  same: [The gate code is B-4471.]
  untrue: [The gate code is B-4417., The gate code is C-4471.]
- note: The flight leaves at 6:40 am and lands at 9:15 am.
  same: ["The flight leaves at 6:40 am."]
  reworded: ["The flight lands at 9:15 am."]
  untrue: ["The flight leaves at 9:15 am.", "The flight leaves at 6:40 pm."]
- note: The recital is on March 14, 2026.
  same: [The recital is on 14 March 2026.]
  reworded: [The recital is in March., The recital is in 2026.]
  opposed: ["The recital is on March 15, 2026.", "The recital is on March 14, 2027."]
- note: Sold the piano to a neighbour, who collected it in a van.
  reworded: [A neighbour bought the piano.]
  untrue: [We bought a piano from a neighbour.]
- note: Dr. Maren Holt signed the referral.
  reworded: [Holt signed the referral.]
  untrue: [Dr. Maren Voigt signed the referral., Peter Holt signed the referral.]
- note: "Lena: I adopted a greyhound.\nTariq: Lovely! I have two cats.\nLena: Bring them over.\nTariq: Will do."
  same: [Lena adopted a greyhound., Tariq has two cats.]
  untrue: [Tariq adopted a greyhound., Lena has two cats.]
- note: "| Plan | Price |\n|---|---|\n| Solo | $12 |\n| Team | $40 |"
  reworded: [The price of the Team plan is $40.]
  untrue: [The price of the Solo plan is $40.]
- note: The export job writes to /srv/data/out on staging.
  same: [The export job writes to /srv/data/out.]
  untrue: [The export job writes to /srv/data/in., The export job writes to /srv/logs/out.]
- note: Set retry_limit to 4 in the worker.
  untrue: [Set retry_delay to 4 in the worker.]
- note: "The roof is sound [SEP] no it leaks badly."
  untrue: [The roof does not leak.]
- note: The fee is at least $50.
  untrue: [The fee is at most $50.]
- note: The repair costs more than $50.
  same: [The repair costs more than $50.]
  untrue: [The repair costs $50.]
- note: The flight was just under 400 euros.
  untrue: [The flight was 400 euros.]
- note: The shop is open until May 3.
  untrue: [The shop is open from May 3.]
- note: I take half a tablet.
  same: [I take half a tablet.]
  untrue: [I take a tablet.]
- note: The walk takes an hour and a half.
  untrue: [The walk takes an hour.]
