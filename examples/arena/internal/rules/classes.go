package rules

// classes holds every number that balances the heroes. Clients and bots read them from the synced entities.
var classes = []Class{
	{Name: "ranger", Health: 100, Speed: 6.2, Skills: [3]Skill{
		Shot:  {Name: "arrow", Range: 10, Cost: 4, Cooldown: 0.5, Damage: 17},
		Field: {Name: "fire", Range: 9, Radius: 2.75, Cost: 45, Cooldown: 7, Windup: 0.4, Lasts: 4, Damage: 11},
		Leap:  {Name: "vault", Range: 6, Cost: 25, Cooldown: 5, Windup: 0.1},
	}},
	{Name: "knight", Health: 160, Speed: 5.8, Skills: [3]Skill{
		Shot:  {Name: "lance", Range: 4.5, Cost: 4, Cooldown: 0.6, Damage: 26},
		Field: {Name: "frost", Range: 7, Radius: 3.25, Cost: 40, Cooldown: 8, Windup: 0.3, Lasts: 4, Damage: 4, Slow: 0.5},
		Leap:  {Name: "slam", Range: 7, Radius: 2.25, Cost: 40, Cooldown: 7, Windup: 0.3, Lasts: 0.8, Damage: 18},
	}},
	{Name: "mystic", Health: 110, Speed: 6, Skills: [3]Skill{
		Shot:  {Name: "spark", Range: 8.5, Cost: 3, Cooldown: 0.35, Damage: 11},
		Field: {Name: "spring", Range: 8, Radius: 3, Cost: 45, Cooldown: 8, Windup: 0.4, Lasts: 4, Damage: 4, Heal: 8},
		Leap:  {Name: "blink", Range: 7, Cost: 30, Cooldown: 6, Windup: 0.1},
	}},
}
