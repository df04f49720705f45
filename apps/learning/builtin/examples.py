"""Examples by which the embedding model places a phrase. Semicolons part them."""

GROUPS = {
    "lasting": """a pet animal; a dog breed; a musical instrument; a household appliance; a power
        tool; an electronic gadget; a vehicle; sports equipment; a piece of furniture; a property;
        a university qualification; a relative; a collection; a small business; a houseplant;
        a kitchen machine; camping gear; a software subscription""",
    "passing": """
        a question; a problem; an appointment; a social event; a pain; an illness; a feeling;
        an idea; a document; a piece of code; a food ingredient; a vegetable; a snack; a
        drink; a chore; a deadline; an error message; a statistic; an amount of money; a
        complaint; a stain; some free time; a sentence; an equation""",
    "place": """the city of Manchester; Lisbon, Portugal; a village in Yorkshire; Denver, Colorado;
        Canada; Osaka; Nairobi; a suburb of Sydney; the countryside; Krakow; a small town; Lyon""",
    "product": """a software tool; GitHub; a note-taking app; a project tracker; a web framework;
        Spotify; a hosting provider; a mobile network; an energy supplier; Figma; night shifts""",
    "role": """
        a profession; a tradesperson; an engineer; a nurse; a teacher; a student; a manager;
        an artist; a scientist; a driver; a shop owner; a parent; a hobbyist; an athlete; a
        beginner; a volunteer; a lawyer; a farmer; a cook; a clerk; a fan""",
    "job": """
        an accountant; a nurse; an electrician; a teacher; a software developer; a student; a
        chef; a manager; a lorry driver; a shop assistant; a lawyer; a designer; an analyst; a
        consultant""",
    "pastime": """
        a keen runner; a gamer; a beginner; a football fan; a bookworm; a homeowner; a night owl;
        a cyclist; a volunteer; a collector; a subscriber; an introvert; a foodie; a hiker""",
    "mood": """
        a mess; an idiot; a nervous wreck; exhausted; a bundle of nerves; so happy; a terrible
        person; a ball of stress; a disappointment; furious; a goner; a puddle of tears""",
    "equipment": """
        Kindle Oasis; Bosch Serie 6; Sony WH-1000; Brother HL-2350; Yamaha P45; Trek Domane; Dyson
        V11; Synology DS220; Breville Barista; Raspberry Pi 4; Fender Telecaster; Prusa Mini""",
    "title": """
        Google Sheet; Word Document; Aunt Mary; Uncle Joe; Spanish Class; Year 9; Monday Meeting;
        Amazon Order; Power BI Report; New Year; Cover Letter; Christmas List; Paris Trip""",
    "adviser": """
        a helpful tutor; an expert programmer; a careful editor; a financial adviser; a writing
        coach; a translator; a travel planner; a nutritionist; a data analyst; a legal expert; a
        maths teacher; a personal trainer; a senior engineer; a chef who suggests recipes; a
        professor of history""",
    "character": """
        a pirate; a wizard; a medieval knight; a dragon; a detective in a noir film; an alien; a
        hotel receptionist; a waiter; an angry customer; a job interviewer; a border guard; a
        shopkeeper; my girlfriend; my boss; a talking cat; a king; a spaceship captain""",
    "particular": """
        Teaches maths at a school; Plays the violin; Runs a small bakery; two dogs; Cycles to work;
        eat pork; spicy food; crime novels; hiking; crowded places; window seats; hands-on learning;
        fast fashion; Uses Linux; Writes Python at work; learning Italian; building a budgeting app;
        Manages a team of six; Volunteers at a shelter; Works night shifts; Their daughter plays
        football; Their invoices are due in 30 days; The spare key is in the shed; The orders table
        stores prices in cents; Deploys go out on Thursdays; Always cite sources; Never use jargon;
        Keep answers short; Show the code first; No mushrooms in recipes; horror films; jazz music;
        painting; wildlife; board games; Travels by train; an espresso machine; Their shoe size;
        Got married; Joined a choir; Drives a lorry; studying alone; blunt feedback; oat milk""",
    "chatter": """
        Never give up; Believe in yourself; Always here for you; Keep up the good work; Stay strong
        and keep going; Every setback is a lesson; Life is a journey; Hard work pays off; You are
        not alone; Take care of yourself; Best day ever; That is so cool; Thanks for the support;
        Reach out any time; lucky to have such good friends; Cherishes these moments; the feeling it
        gives; making people happy; so much to be grateful for; a long way to go; what it takes;
        Wants to change the world; in it together; Stays hopeful and inspired; Totally agrees; a lot
        going on; no idea; Makes a good pair; Clicks the button and nothing happens; Runs the
        command again; Passes the value to the method; Gets the same result""",
}
# Matters on which a person has one habit at a time, however differently two habits are worded.
MATTERS = {
    "commute": """Takes the train to work; Drives to work; Cycles; Walks to the office; Commutes by
        bus; Rides a bike to work; Gets the tram; Takes the tube; Drives in; Walks; Cycles in""",
    "workplace": """Works from home; Works in the office; Is fully remote; Works on site; Is
        back in the office; Is hybrid""",
    "hours": "Works nights; Works day shifts; Works part time; Works full time; Works four days",
    "tenure": "Rents an apartment; Rents their house; Owns their home; Bought a flat",
    "diet": "Is vegan; Is vegetarian; Eats meat; Eats fish; Does not eat meat; Is on a keto diet",
    "studies": "Studies chemistry; Their major is economics; Is studying law; Studies history",
    "team chat": "Uses Slack; Is on Microsoft Teams; Their team chats on Discord",
    "time to exercise": """Goes to the gym in the morning; Works out in the evening; Trains after
        work; Exercises at lunchtime""",
}
