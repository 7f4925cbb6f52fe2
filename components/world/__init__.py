"""What lies on tiles besides their terrain, and the resources that every game has."""
