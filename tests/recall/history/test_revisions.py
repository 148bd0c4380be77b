"""Which later note revises an earlier one. Each pair has a wing of its own."""

import pytest

REVISED = [
    ("The meeting is at 3pm.", "The meeting is now at 4pm.", "4pm"),
    ("Budget is $5,000.", "Budget is $7,500.", "$7,500"),
    ("The budget for the offsite is $5,000.", "Offsite budget: $5,000 -> $6,000", "$6,000"),
    ("The project deadline is 2025-09-01.", "Update: the project deadline is 2025-10-01.", "2025-10-01"),
    ("Our interest rate is 4.5%.", "The bank lowered our interest rate to 4.1%.", "4.1%"),
    ("We use Python 3.11.", "We upgraded to Python 3.12.", "3.12"),
    ("The team has 5 engineers.", "The team grew to 8 engineers.", "8"),
    ("Dana is our accountant.", "Femi took over as our accountant.", "Femi"),
    ("The supplier is Acme.", "We changed the supplier to Zenith.", "Zenith"),
    ("I live in Leeds.", "I moved to Bristol.", "Bristol"),
    ("Maya lives in Leeds.", "Maya moved to Bristol.", "Bristol"),
    ("I take 10 mg of lisinopril.", "The doctor increased my lisinopril to 20 mg.", "20 mg"),
    ("max_connections = 100", "max_connections = 200", "200"),
    ("Set the retry limit to 3.", "Set the retry limit to 5.", "5"),
    ("The venue holds 120 people.", "Correction: the venue holds 150 people.", "150"),
    ("The car loan payment is $310.", "After refinancing, the car loan payment is $275.", "$275"),
    ("The dinner is on July 4 at 7pm.", "The dinner is on July 4 at 8pm.", "8pm"),
    ("Alice's phone extension is 204.", "Alice's phone extension changed to 311.", "311"),
    ("The contract is worth $1.2M.", "The contract is now worth $1.5M.", "$1.5M"),
    ("Car insurance is $92.", "Insurance went up to $104.", "$104"),
    ("Board meets March 26.", "Board meets March 27.", "March 27"),
    (
        "| Task | Owner |\n|---|---|\n| Backups | Ines |",
        "| Task | Owner |\n|---|---|\n| Backups | Kofi |",
        "Kofi",
    ),
    ("User: The API quota is 500.", "User: I raised the api quota to 800.", "800"),
]
UNRELATED = [
    ("The rent is $1,200.", "The rent deposit is $2,400."),
    ("The rent is $1,200.", "Anna's rent is $900."),
    ("Anna's rent is $900.", "Ben's rent is $1,100."),
    ("anna's rent is $900", "ben's rent is $1,100"),
    ("My rent is $1,200.", "My sister's rent is $900."),
    ("The rent is $1,200.", "The rent is $1.2k."),
    ("The rent is $1,200.", "Is the rent $1,300?"),
    ("The rent is $1,200.", "The rent is not $1,300."),
    ("The rent is $1,200.", "If the rent is $1,500 we leave."),
    ("The rent is $1,200.", "In 2019 the rent was $800."),
    ("The rent is $1,200.", "The rent used to be $800."),
    ("The budget is $5,000.", "We have spent $3,200 of the budget."),
    ("The budget is $5,000.", "The remaining budget is $1,800."),
    ("The budget is $5,000.", "The travel budget is $800."),
    ("Car insurance is $92. Home insurance is $38.", "Insurance went up to $104."),
    ("The rent is $1,200 a month.", "The rent is $14,400 a year."),
    ("The rent is $1,200.", "The rent went up $50."),
    ("Acme's fee is $300.", "Zenith raised its fee to $500."),
    ("The Q1 board meeting is on March 26.", "The Q2 board meeting is on June 19."),
    ("The Q1 budget is $5,000.", "The Q2 budget is $8,000."),
    ("The 2024 budget is $5,000.", "The 2025 budget is $8,000."),
    ("Invoice 1041 is $500.", "Invoice 1042 is $750."),
    ("Room 12 costs $90.", "Room 14 costs $120."),
    ("Plan A costs $10.", "Plan B costs $20."),
    ("The minimum order is $50.", "The maximum order is $900."),
    ("The shop opens at 9am.", "The shop closes at 5pm."),
    ("The course starts on June 2.", "The course ends on July 30."),
    ("Lunch was $14.", "Lunch was $19."),
    ("Maya works at Brightwell.", "Maya moved to Bristol."),
    ("Moved the meeting with Bob.", "Moved the meeting with Ann."),
    ("We went to Paris.", "We went to Rome."),
    ("Maya went to Paris.", "Maya went to Rome."),
    ("His name is Ned.", "Her name is Luna."),
    ("Ada is my friend.", "Ben is my friend."),
    ("Fixed bug 4411.", "Fixed bug 4502."),
    ("Maya is 34.", "Maya has 2 cats."),
    ("Staging runs Node 20.11.1.", "Upgraded production to Node 22.1.0."),
    ("Updated the log for 2025-01-10.", "Updated the log for 2025-02-10."),
]


@pytest.fixture(scope="module")
def revised(shared_palace):
    def file_and_ask(first, second):
        wing = f"pair {shared_palace.status()['total_drawers']}"
        drawer = shared_palace.add_drawer(wing=wing, content=first, date="2025-01-10")["drawer_id"]
        shared_palace.add_drawer(wing=wing, content=second, date="2025-02-10")
        [hit] = shared_palace.search(first, wing=wing, room="2025-01-10")["results"]
        assert hit["drawer_id"] == drawer
        return [
            value
            for note in [hit.get("revised", {}), *hit.get("also_revised", [])]
            for value in note.get("values", [])
        ]

    return file_and_ask


@pytest.mark.parametrize(("first", "second", "value"), REVISED)
def test_a_new_value_revises_the_old_one(revised, first, second, value):
    assert revised(first, second) == [value]


@pytest.mark.parametrize(("first", "second"), UNRELATED)
def test_a_look_alike_revises_nothing(revised, first, second):
    assert revised(first, second) == []
