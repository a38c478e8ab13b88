"""What stands in bedrooms and bathrooms."""
