package tuning

// case GlobalWithASetterInAHelper
var speed int32 = 2

func Speed() int32 { return speed }

func SetSpeed(to int32) { speed = to }

// case GlobalBoundToAFlag
var Options struct{ FriendlyFire bool }

// case ExportedTableThatOthersOnlyRead
var Prices = []int32{10, 20, 40}
