"""Stores, generic groups, formulas and payments, read by the first reader alone. These earn nothing towards a licence."""
# ruff: noqa: E501

from fractions import Fraction

import pytest

from tests.solver.english.test_first import alone
from tiercel.solver.english import oracle

# fmt: off
SERVED = [
    (17, "A jar has 20 sweets. Tom eats 3 sweets. How many sweets are left?"),
    (130, "A book has 200 pages. Ella reads 70 pages. How many pages are left?"),
    (9200, "The account has $10,000. The trader loses $800. How much money is left in the account?"),
    (7000, "The account has $10,000. The trader buys 100 shares at $30 per share. How much money is left?"),
    (12500, "The account has $10,000. The trader deposits $2,500. What is the account balance now?"),
    (9000, "The account has $10,000. Ann withdraws $1,000. How much money is left in the account?"),
    (60, "A pack has 12 pencils. Ron buys 5 packs. How many pencils does he buy?"),
    (24, "One box contains 6 eggs. There are 4 boxes. How many eggs are there in all?"),
    (7, "A baker has 56 muffins. She packs 8 muffins in each box. How many boxes does she fill?"),
    (5, "Tom has 30 eggs. He puts 6 eggs into each carton. How many cartons does he need?"),
    (6, "One cake needs 2 cups of flour. Amy bakes 3 cakes. How many cups of flour does she need?"),
    (48, "Each batch makes 12 cookies. Ann bakes 4 batches. How many cookies does she make?"),
    (20, "A farm has 5 cows. Each cow gives 4 liters of milk. How many liters of milk do the cows give?"),
    (200, "There are 4 workers. Each worker earns $50. How much do the workers earn in total?"),
    (21, "The bill is $84. Four friends split the bill equally. How much does each friend pay?"),
    (250, "The prize is $1,000. The prize is shared equally among 4 winners. How much does each winner get?"),
    (3, "A pizza has 12 slices. 4 people share the pizza equally. How many slices does each person get?"),
    (600, "Each shirt sells for $12. A shop sells 50 shirts. What is the revenue?"),
    (36, "A shirt sells for $12. How much do 3 shirts cost?"),
    (250, "Ben shorts 50 shares at $30. He buys them back at $25. What is his profit?"),
    (100, "Ann shorts 20 shares at $15. She buys them back at $20. What is her loss?"),
    (600, "The daily loss limit is 3% of the account. The account has $20,000. What is the daily loss limit?"),
    (10800, "The monthly rent is $900. The yearly rent is 12 times the monthly rent. What is the yearly rent?"),
    (300, "Nina buys 100 shares at $45. The price falls to $42. What is her loss?"),
    (25, "The stock price is $40. It rises to $50. What is the percent gain?"),
    (100, "Raj owns 200 shares. The dividend is $0.50 per share. What is the total dividend?"),
    (60, "The charge is $4 per ticket. Ann gets 15 tickets. What is the total charge?"),
    (47, "A put has a strike of $50. The premium is $3. What is the break-even price?"),
    (103, "The strike price is $100. The call premium is $3. What is the break-even price?"),
    (180, "A movie lasts 3 hours. How many minutes does the movie last?"),
    (21, "The trip takes 3 weeks. How many days does the trip take?"),
    (300, "The revenue is $900. The cost is $600. What is the profit?"),
    (1500, "The gross profit is $1,560. The fees are $60. What is the net profit?"),
    (1000, "The profit per share is $2. The position has 500 shares. What is the total profit?"),
    (150, "The principal is $1,000. The interest rate is 5% per year. The time is 3 years. What is the simple interest?"),
    (240, "The speed is 80 km per hour. The time is 3 hours. What is the distance?"),
    (3, "The distance is 150 miles. The speed is 50 miles per hour. How many hours does the trip take?"),
    (50, "A train travels 200 kilometers in 4 hours. What is the speed of the train?"),
    (6, "Ann runs 12 miles in 2 hours. What is her average speed?"),
    (2, "The risk is $1,000. The stop is 10 points. Each point is worth $50. How many contracts can be bought?"),
    (5, "The risk is $500. The stop is 8 ticks. The tick value is $12.50. How many contracts can be bought?"),
    (750, "The premium is $2.50 per share. One contract covers 100 shares. Sam buys 3 contracts. How much does Sam pay?"),
    (390, "Leo buys 100 shares at $20 each. He sells all the shares at $24 each. He pays $10 in commissions. What is his net profit?"),
    (20, "The fee is 0.1% of the trade value. The trade value is $20,000. What is the fee?"),
    (2020, "Ann buys 100 shares at $20. The commission is 1%. What is the total cost?"),
    (20, "Ann buys 100 shares at $20. The commission is 1%. What is the commission?"),
    (13, "The commission is $0.65 per contract. A trader buys 20 contracts. What is the total commission?"),
    (10, "The commission is $5 each way. What is the total commission?"),
    (160, "The wage is $20 per hour. Tom works 8 hours. How much does Tom earn?"),
    (96, "Pat is paid $12 per hour. Pat works for 8 hours. How much is Pat paid?"),
    (2990, "Ada sells 100 shares at $30 per share. The commission is $10. How much money does she receive?"),
    (12, "Tom sells 4 pens for $3 each. How much does he get?"),
    (7, "A book costs $13. Ann pays with $20. How much change does she get?"),
    (4, "Tom buys 3 pens for $2 each. He pays with $10. How much change does he receive?"),
    (125, "The budget is $5,000. Each share costs $40. How many shares can be bought?"),
    (5000, "The position value is $20,000. The margin is 25% of the position value. How much margin is required?"),
    (30, "The salary is $3,000. The rent is $900. What percent of the salary is the rent?"),
    (400, "The account has $20,000. The maximum loss is 2% of the account. The stop is $1 per share. How many shares can be bought?"),
]

NEAR_MISSES = [
    # Whose holding it is.
    "A shelf has 20 books. Tom reads 3 books. How many books are left?",
    "A shop has 20 pens. Tom loses 3 pens. How many pens are left?",
    "A shop has 20 pens. The shop sells 5 pens. Tom uses 3 pens. How many pens does the shop have left?",
    "A tree has 10 apples. Tom eats 2 apples. Tom has 5 apples left. How many apples are on the tree?",
    "A tree has 10 apples. Tom eats 2 apples. How many apples are on the tree?",
    "Ann has 10 apples. Tom eats 2 apples. How many apples does Ann have left?",
    "A jar has 9 sweets. A bowl has 5 sweets. Tom eats 2 sweets. How many sweets are left in the jar?",
    "A jar has 9 sweets. Tom ate 2 sweets. How many sweets are left?",
    "The account has $10,000. Tom loses $20. How much money is left in the account?",
    "The account has $10,000. The trader buys 100 shares at $30. What is the account value?",
    "The account has $10,000. The trader buys 100 shares at $30. The risk is 1%. What is the risk?",
    "The account has $10,000. The trader buys 100 shares at $30. The commission is $5. How much money is left?",
    "The account has $900. Tom buys 10 shares at $30. Ann buys 10 shares at $20. How much money is left?",
    "The trader deposits $2,500. What is the account balance now?",
    # One of a kind, or each.
    "One student has 5 pens. There are 20 students. How many pens are there in total?",
    "A box has 6 eggs. The box is 3 feet long. There are 4 boxes. How many eggs are there in total?",
    "Two boxes hold 12 pens. Tom has 4 boxes. How many pens does he have?",
    "Each cake needs 3 eggs. Amy has 4 eggs. Amy bakes 5 cakes. How many eggs does she need?",
    "Each cake needs 3 eggs. Amy bakes 5 cakes. Tom has 2 pens. How many eggs does Tom use?",
    "Each cake needs 3 eggs. Amy eats 5 cakes. How many eggs does she use?",
    "Each cake needs 3 eggs. Amy eats 5 cakes. How many eggs does she need?",
    "Each cake needs 3 eggs. Amy bakes 5 cakes. Amy bakes 2 cakes. How many eggs does she use?",
    "Each child gets 3 sweets. Tom has 4 children. How many sweets does Tom get?",
    "A farm has 5 cows. Each cow gives 4 liters of milk. How many liters of milk does the cow give?",
    "A farm has 5 cows. The farm sells them. Each cow gives 4 liters of milk. How many liters of milk do the cows give?",
    "Each cow eats 4 apples. Tom has 5 cows. How many apples does Tom eat?",
    "Each worker earns $50. How much does each worker pay?",
    "The bill is $84. The tip is 10%. Four friends split the bill equally. How much does each friend pay?",
    "A pizza has 12 slices. 4 people share the pizzas equally. How many slices does each person get?",
    "A pizza has 12 slices. Tom has 3 pizzas. 4 people share the pizzas equally. How many slices does each person get?",
    # Rates and formulas.
    "Raj owns 200 shares. The dividend is $0.50 per share. What is the dividend?",
    "Raj owns 200 shares. Ann owns 50 shares. The dividend is $0.50 per share. What is the total dividend?",
    "The bill is $20 per person. The tip is 10%. What is the total?",
    "The revenue is $900. The cost is $6 per unit. What is the profit?",
    "The selling price is $12. The cost is $8. The shop has 50 shirts. What is the total profit?",
    "The revenue is $900. The cost is $600. The tax is 10%. What is the profit?",
    "The revenue is $900. The cost is $600. The expenses are $50. What is the profit?",
    "The revenue is $500. The cost is $600. What is the profit?",
    "The gross profit is $900. The commission is $5 per trade. What is the net profit?",
    "The profit per share is $2. The position is 3 contracts. What is the total profit?",
    "The loan is $1,000. The interest rate is 5. What is the interest?",
    "The loan is $1,000. The interest rate is 5% per year. The time is 3 years. What is the interest?",
    "The loan is $1,000. The interest rate is 5%. The time is 6 months. What is the simple interest?",
    "The speed is 60. The time is 30 minutes. What is the distance?",
    "The speed is 60 miles per hour. The time is 2 days. What is the distance?",
    "The speed is 50 miles per hour. The distance is 2,400 miles. How many days does the trip take?",
    "Ann runs 12 miles in 2 hours. Tom has 3 pens. What is his speed?",
    "Ann reads 12 pages in 2 hours. What is her speed?",
    "The film lasts 3 hours. How many minutes does the play last?",
    "The hourly wage is $20. The time is 30 minutes. The pay is the hourly wage times the time. What is the pay?",
    "The monthly rent is $900. What is the yearly rent?",
    "The monthly rent is $900. What is the rent?",
    # Trades and payments.
    "The strike is $100. The premium is $3. What is the break-even price?",
    "A put has a strike of $50. The call premium is $3. What is the break-even price?",
    "The risk is $500. The stop is 8 ticks. The point value is $50. How many contracts can be bought?",
    "The risk is $500. The entry is $4,000. The stop price is $3,998. The tick value is $12.50. How many contracts can be bought?",
    "The risk is $500. The stop is 8 points. The tick value is $12.50. How many contracts can be bought?",
    "Ann buys 100 shares at $20. She sells them at $25. The commission is 1%. What is the profit?",
    "The entry is $20. The position is 100 shares. The commission is 1% of the entry. What is the total cost?",
    "The commission is $5 per trade. Tom has 4 trades. What is the total commission?",
    "The commission is $1 per contract. Tom buys 5 contracts. He sells 5 contracts. What is the total commission?",
    "The wage is $20 per hour. Tom works 3 days. How much does Tom earn?",
    "Ann has 3 pens. Her wage is $20 per hour. Tom works 8 hours. How much does Tom earn?",
    "3 pens cost $6. Ann pays with $10. How much change does she get?",
    "Each pen costs $2. Ann pays with $10. How much change does she get?",
    "A book costs $13. Ann pays with $10. How much change does she get?",
    "A book costs $13. Ann pays with $20. How much change does Tom get?",
    "The budget is $100. Tom has $50. Each pen costs $5. How many pens can Tom buy?",
    "Flour costs $2 per pound. How much flour is required?",
    "Each shirt sells for $12. The shop buys 50 shirts. How much does the shop spend?",
    "Tom has $20. The price falls to $4. What is the profit?",
    "Tom buys 3 pens. The price falls to $4. How much does Tom spend?",
    "Tom has 9 pens. He gives them back. How many pens does Tom have left?",
]
# fmt: on


@pytest.mark.parametrize(("gold", "text"), SERVED)
def test_the_solver_and_the_arbiter_reach_the_answer(gold, text):
    attempt = alone(text)
    assert attempt.refusal is None
    assert attempt.answer == gold == Fraction(oracle.answer(text, attempt.structure))


@pytest.mark.parametrize("text", NEAR_MISSES)
def test_a_near_miss_is_refused(text):
    assert alone(text).answer is None
