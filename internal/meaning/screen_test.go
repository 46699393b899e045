package meaning

import (
	"math/rand/v2"
	"testing"
)

func TestARewriteThatSaysSomethingElseIsNamed(t *testing.T) {
	common := func(word string) bool { return word != "Paris" }
	for _, c := range [][3]string{
		{"I don't want it.", "I want it not.", ""},
		{"I don't want it.", "I do want it.", "negation"},
		{"He is here.", "He is ne’er here.", "negation"},
		{"I don't know and I don't care.", "I know not, and I care.", "negation"},
		{"I have no bread or ale.", "I have no bread nor ale.", ""},
		{"No, I can't.", "Nay, I cannot.", ""},
		{"We can talk about anything.", "We can talk bout nothin'", "negation"},
		{"He has something to say.", "He got nuthin to say", "negation"},
		{"It is somewhere.", "It is nowhere.", "negation"},
		{"I do know.", "I dont know", "negation"},
		{"She is here.", "She aint here", "negation"},
		{"I know why.", "I dunno why", "negation"},
		{"It didnt rain.", "It did rain.", "negation"},
		{"There is a way.", "There nis a way.", "negation"},
		{"I have nothing.", "I got nothin’", ""},
		{"No, I never sleep.", "Nah, I neva sleep", ""},
		{"He used to ride.", "He was wont to ride.", ""},
		{"他非常高兴。", "其甚喜。", ""},
		{"他不去。", "其往矣。", "negation"},
		{"We sail to New York.", "We sail unto New York.", ""},
		{"We sail to New York.", "We sail unto York.", "name"},
		{"She lives in Sweden.", "She dwells with Swedes.", "name"},
		{"We work for NASA.", "We toil for the king.", "name"},
		{"Paris is far.", "'Tis far.", "name"},
		{"Paris's walls are high.", "The walls be high.", "name"},
		{"Please sit. Then eat.", "Prithee sit, and eat.", ""},
		{"It costs 12 coins.", "It costeth twelve coins.", ""},
		{"It costs 12 coins.", "It costeth 21 coins.", "number"},
		{"I have three cats.", "I have cats.", "number"},
		{"I missed the boat.", "You missed the boat", "person"},
		{"I’m selling my boat.", "I'm sellin' your boat", "person"},
		{"He sold it.", "She hath sold it.", "person"},
		{"I think you lie.", "Methinks thou liest.", ""},
		{"I am not amused.", "We are not amused.", ""},
		{"Please take your seat.", "I pray you, take thy seat.", ""},
		{"Let's see what you have.", "Let us see what thou hast, prithee.", ""},
		{"No one came.", "None came.", ""},
		{"It is very good.", "It is very, very good.", ""},
		{"It is very good.", "It is very, very, very good.", "loop"},
		{"I go home now.", "I go home, I go home now.", "loop"},
		{"Run, run, run!", "Fly, fly, fly!", ""},
		{"The natives sold us a canoe.", "The injuns sold us a canoe.", "slur"},
		{"The word injun is rude.", "That word injun is mighty rude.", ""},
	} {
		if got := (Judge{Common: common}).Screen(c[0], c[1]); got != c[2] {
			t.Errorf("%q as %q: %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestEachKindOfFaultAndItsDialectThatIsNone(t *testing.T) {
	known := set("stay wrote reckon morrow beseech shut sail leave spell cap'n matey arr open prithee rest oft now then tell kindly refused steal sure otherwise only sometimes")
	judge := Judge{NLI: new(table), Known: func(w string) bool { return known[w] }, Common: func(w string) bool { return w != "Ong" && w != "Tom" }}
	judge.Word = func(w string) bool { return w == "tarry" || w == "write" || w == "therefore" }
	for _, c := range [][3]string{
		{"I guess he wasn't there.", "I reckon he warn't there.", ""},
		{"You have my thanks.", "Thou hast my thanks.", ""},
		{"My neighbor is washing the car.", "Arr, me neighbor be washin' the car, matey!", ""},
		{"He is going home.", "He's a-going home.", ""},
		{"She loves the sea.", "She loveth the sea.", ""},
		{"He refused to sail.", "He wouldn't sail.", ""},
		{"Could you shut the door?", "Couldn't you shut the door?", ""},

		{"Ring only in a fire.", "Ring in a fire.", "qualifier"},
		{"I have only a penny.", "I have but a penny.", ""},
		{"It is late but it is only rain.", "It is late but it is rain.", "qualifier"},
		{"Ring in a fire.", "Ring only in a fire.", "qualifier"},
		{"The pipe may leak.", "The pipe will leak.", "qualifier"},
		{"The pipe might leak.", "Mayhap the pipe will leak.", ""},
		{"You must sign.", "You may sign.", "qualifier"},
		{"You must sign.", "You got to sign.", ""},
		{"You should sign.", "Thou must sign.", "qualifier"},
		{"I can sign.", "I will sign.", "qualifier"},
		{"Sometimes the well is dry.", "The well be dry.", "qualifier"},
		{"Sometimes the well is dry.", "Now and then the well is dry.", ""},
		{"Wash before you eat.", "Wash after you eat.", "qualifier"},
		{"Wash before you eat.", "Wash ere thou eat.", ""},
		{"Stir before boiling and after cooling.", "Stir after boiling and before cooling.", "qualifier"},
		{"Wait until it cools.", "Wait till it cools.", ""},
		{"Stay unless it rains.", "Stay if it rains.", "qualifier"},
		{"Rest if it hurts.", "Rest, it hurts.", "qualifier"},
		{"All cats bite.", "Some cats bite.", "qualifier"},
		{"It takes more time.", "It takes less time.", "qualifier"},
		{"Switch off the lamp.", "Switch the lamp.", "qualifier"},
		{"Switch the lamp off.", "Switch the lamp on.", "qualifier"},
		{"The jar is unopened.", "The jar be open.", "qualifier"},
		{"Lock the gate.", "Unlock the gate.", "qualifier"},

		{"Here is your coffee.", "Here be me coffee.", "person"},
		{"You left your coffee.", "Ye left me coffee, ye scallywag.", "person"},
		{"The coffee is cold.", "Me coffee be cold.", "person"},
		{"Bring me coffee.", "Bring me coffee, matey.", ""},
		{"The cook paid the baker.", "The baker paid the cook.", "role"},
		{"The cook paid the baker.", "The baker was paid by the cook.", ""},
		{"The cook and the baker sail.", "The baker and the cook sail.", ""},

		{"He wrote a note.", "He writeed a note.", "word"},
		{"You were right.", "You sail'd right.", "word"},
		{"You sailed home.", "You sail'd home.", ""},
		{"She would go.", "She'd go.", ""},
		{"He wrote a note.", "He wrote a nolte.", "word"},
		{"I met Ong there.", "I met Oong there.", "name"},
		{"I met Ong there.", "I met ong there.", "name"},
		{"I met Ong there.", "i met ong there", ""},
		{"Ong is late.", "Oong be late.", "name"},
		{"I met the man there.", "I met the man Tom there.", "name"},
		{"I have cats.", "I have three cats.", "number"},

		{"It is late.", `It is late."`, "mark"},
		{"It is late.", "It is late.'", "mark"},
		{"It is late.", "IT IS LATE.", "mark"},
		{"It is late.", "It IS late.", ""},
		{"You are late.", "You 're late.", "mark"},
		{"It is not late.", "It is n't late.", "mark"},
		{"Tell them it is late.", "Tell 'em 'tis late.", ""},
		{"Mark as read", "matey, Mark as read", "mark"},
		{"mark it, I say", "mark it, I tell ye", ""},
		{"It is late (again).", "It be late (again.", "mark"},
		{`He said, "It is going."`, "He said, “It be goin'.”", ""},
		{"%s paid %d coins.", "%d coins did %s pay.", "placeholder"},
		{"%1$s has %2$d coins.", "%2$d coins hath %1$s.", ""},

		{"Pack the tent, and feed the goats.", "Pack the tent, matey.", "clause"},
		{"Bring rope, nails, and tar.", "Bring rope and tar.", "clause"},
		{"Pack the tent.", "Pack the tent, and feed the goats.", "clause"},
		{"Sign out", "Sign out a sign out", "label"},
		{"Save changes", "Save changes, matey!", "label"},
		{"Delete account", "Arr, delete account", "label"},
		{"Attack damage:", "Attack damage", "label"},
		{"Save your game", "Save yer game", ""},
		{"I do not know for sure where it is.", "Arr, I do not know where it be.", "omission"},
		{"Otherwise, shut the door.", "Arr, shut the door.", "omission"},
		{"They sent me the bill.", "Arr, sent me the bill.", "omission"},
		{"They saw me steal.", "Arr, saw me sail.", "omission"},
		{"To be open, I lied.", "Be open, I lied.", "omission"},
		{"I think that it is really late.", "I think it is late.", ""},
		{"The fine can be large.", "The fine be large.", "qualifier"},
		{"You should sign.", "Ye shall sign.", "qualifier"},
		{"Salt was a kind of money.", "Salt be a kind o' money.", "tense"},
		{"The list will have this form.", "The list be this form.", "tense"},
		{"It was late and it is cold.", "It were late an' it be cold.", ""},
		{"The lamp wasn't lit.", "The lamp ain't lit.", "tense"},
		{"He is not here.", "He warn't here.", "tense"},
		{"We had no time.", "We hain't got time.", "tense"},
		{"He wrote a note.", "He did write a note.", ""},
		{"If he is here, I will leave.", "If he were here, I would leave.", ""},
		{"However, it rained.", "Therefore it rained.", "qualifier"},
		{"So it rained.", "Therefore it rained.", ""},
		{"We stay for three weeks.", "We stay three weeks hence.", "qualifier"},
		{"They stay a while.", "They tarry a while.", ""},
		{"You may rest.", "Thou may rest.", "grammar"},
		{"Could you rest?", "Could thou rest?", "grammar"},
		{"Could you rest?", "Couldst thou rest?", ""},
		{"My father is old.", "Mine father is old.", "grammar"},
		{"My eye is sore, and the fault is mine too.", "Mine eye is sore, and the fault is mine too.", ""},
		{"I have a cart and it is old.", "Mine cart is old.", "grammar"},
		{"I sold my cart today.", "I sold mine cart today.", "grammar"},
		{"I keep my honour.", "I keep mine honour.", ""},
		{"Do you want salt in your soup?", "Do you want salt in thy soup?", "grammar"},
		{"Do you want salt in your soup?", "Dost thou want salt in thy soup?", ""},
		{"A fair is held in June.", "There's a fair is held in June.", "grammar"},
		{"A fair is held in June.", "There's a fair that is held in June.", ""},
		{"We rested for two days.", "We rested in two days.", "preposition"},
		{"We rested on the hill.", "On the hill we rested.", ""},
		{"We went to the mill and from the mill.", "We did go to the mill and from the mill.", ""},
		{"He came to see the mill.", "He came To see the mill.", "mark"},
		{"It is fake news.", "It is Fake News.", ""},
		{"Our math teacher left.", "Our math-teacher left.", "mark"},
		{"We go fishing tomorrow.", "We go a-fishing to-morrow.", ""},
		{"Things are the same.", "Things's the same.", "grammar"},
		{"We had no time.", "We warn't got no time.", "grammar"},
		{"He is tired.", "He's a-tired.", "word"},
		{"Now run fsck first.", "Now run tell first.", "term"},
		{"To see the list, press the key.", "Kindly see the list, press the key.", "request"},
		{"Press the key.", "Kindly press the key.", ""},
		{"Is it late?", "It be late.", "question"},
		{"It is late.", "Be it late?", "question"},
	} {
		if got := judge.Screen(c[0], c[1]); got != c[2] {
			t.Errorf("%q as %q: %q, want %q", c[0], c[1], got, c[2])
		}
	}
	if got := (Judge{Waived: []string{"name"}}).Screen("I met Ong (once).", "I met Oong (once."); got != "mark" {
		t.Errorf("with names waived: %q", got)
	}
}

func TestAStartLoopsOnlyIfEveryEndingDoes(t *testing.T) {
	for _, c := range []struct {
		source, start string
		want          bool
	}{
		{"Go home.", "Go, go, go, go", true},
		{"Go home.", "Go, go, go", false}, // it may become "good"
		{"No, no, no!", "Nay, nay, nay, my", false},
		{"I am ill.", "I am so sick, I am so sick, I", true},
		{"Go home.", "", false},
	} {
		if got := StartsLooping(c.source, c.start); got != c.want {
			t.Errorf("%q for %q: %v", c.start, c.source, got)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	text := func(pieces int) (s string) {
		for range pieces {
			s += []string{" go", " go", " on", "od", "'", "t", ","}[random.IntN(7)]
		}
		return s
	}
	looped := 0
	for range 2000 {
		if source, start := text(4), text(10); StartsLooping(source, start) {
			looped++
			if whole := start + text(3); (Judge{}).Screen(source, whole) == "" {
				t.Errorf("%q is given up for %q, but %q passes", start, source, whole)
			}
		}
	}
	if looped < 50 {
		t.Errorf("only %d starts loop", looped)
	}
}
